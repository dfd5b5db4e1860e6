// Forms that order or book something.
import { city, color, day, field, type FormKind, guests, month, name, quantity, range, size } from "./fields";
import { cities, names } from "./words";

export const orders: FormKind[] = [
  {
    name: "furniture",
    intents: [
      "I want to order furniture.",
      "I'm buying something for my flat.",
      "Take down a furniture order.",
    ],
    fields: [
      field(
        "item",
        "chair table sofa desk bed lamp shelf stool bench wardrobe mirror dresser",
        "The item is a #.",
        "I'm after a #.",
      ),
      color,
      field(
        "material",
        "oak pine steel bamboo walnut plastic glass maple aluminum",
        "It should be made of #.",
        "The material is #.",
      ),
      quantity,
      city,
    ],
  },
  {
    name: "pizza",
    intents: ["I'd like to order pizza.", "Take my pizza order.", "We're getting pizza tonight."],
    fields: [
      field(
        "topping",
        "pepperoni ham pineapple spinach bacon sausage chicken tuna garlic salami",
        "The topping is #.",
        "Put # on top.",
      ),
      size,
      field(
        "crust",
        "thin thick stuffed crispy sourdough wholegrain",
        "The crust should be #.",
        "Make the crust #.",
      ),
      quantity,
      name,
    ],
  },
  {
    name: "hotel",
    intents: ["I need a hotel room.", "Help me book a hotel.", "I'm planning a hotel stay."],
    fields: [
      city,
      field("nights", range(2, 14), "I'm staying # nights.", "The number of nights is #."),
      guests,
      month,
      field(
        "view",
        "sea garden mountain lake river park courtyard",
        "I'd like a # view.",
        "The view I want is the #.",
      ),
    ],
  },
  {
    name: "flight",
    intents: ["I want to book a flight.", "Find me a plane ticket.", "I have to fly somewhere soon."],
    fields: [
      field("destination", cities, "I'm flying to #.", "The destination is #."),
      day,
      field("passengers", range(2, 9), "There are # passengers.", "The number of passengers is #."),
      field("seat", "window aisle middle", "I'd like a # seat.", "My seat preference is #."),
      name,
    ],
  },
  {
    name: "restaurant",
    intents: ["I'd like to reserve a table.", "Book us a restaurant.", "We want to eat out."],
    fields: [
      field(
        "cuisine",
        "Italian Thai Mexican Indian Greek Korean French Lebanese Vietnamese Ethiopian",
        "The cuisine should be #.",
        "We feel like # food.",
      ),
      guests,
      day,
      name,
      city,
    ],
  },
  {
    name: "car-rental",
    intents: ["I need to rent a car.", "Set up a car rental for me.", "I'm hiring a car for a trip."],
    fields: [
      field(
        "brand",
        "Toyota Ford Honda Volvo Fiat Nissan Audi Kia Mazda Renault",
        "The brand should be #.",
        "I'd like to drive a #.",
      ),
      color,
      field("days", range(2, 21), "I need it for # days.", "The number of days is #."),
      city,
      field("fuel", "diesel petrol hydrogen electricity", "It should run on #.", "The fuel is #."),
    ],
  },
  {
    name: "coffee",
    intents: ["I'd like to order a hot drink.", "Take my cafe order.", "I'm ordering drinks for the office."],
    fields: [
      field(
        "drink",
        "latte cappuccino espresso mocha americano macchiato tea cocoa",
        "The drink is #.",
        "I'll have the #.",
      ),
      size,
      field(
        "syrup",
        "vanilla caramel hazelnut maple almond cinnamon mint",
        "The syrup should be #.",
        "For syrup I'd like #.",
      ),
      quantity,
      name,
    ],
  },
  {
    name: "clothing",
    intents: ["I'm shopping for clothes.", "Take down a clothing order.", "I need something new to wear."],
    fields: [
      field(
        "item",
        "shirt jacket sweater coat dress hoodie scarf skirt hat vest",
        "The item is a #.",
        "I'm looking for a #.",
      ),
      color,
      size,
      field(
        "fabric",
        "cotton wool linen silk denim leather fleece velvet",
        "The fabric is #.",
        "It should be made of #.",
      ),
      quantity,
    ],
  },
  {
    name: "parcel",
    intents: ["I need to send a parcel.", "Make a shipping label.", "I have a package to post."],
    fields: [
      field("recipient", names, "The recipient is #.", "It is addressed to #."),
      field("city", cities, "It is going to #.", "The city is #."),
      field(
        "contents",
        "clothing jewelry cutlery stationery pottery chocolate bedding soap",
        "The contents are #.",
        "It is full of #.",
      ),
      field("carrier", "FedEx UPS DHL USPS DPD", "The carrier is #.", "Send it with #."),
      field("boxes", range(2, 9), "It takes # boxes.", "The number of boxes is #."),
    ],
  },
  {
    name: "flowers",
    intents: ["I want to send flowers.", "Take an order for a bouquet.", "I'm calling the florist."],
    fields: [
      field(
        "flower",
        "rose tulip lily daisy orchid carnation peony iris dahlia",
        "The flower I want is the #.",
        "My choice of flower is #.",
      ),
      color,
      field("stems", range(3, 36), "I'd like # stems.", "The number of stems is #."),
      field("recipient", names, "They are for #.", "The recipient is #."),
      day,
    ],
  },
  {
    name: "cake",
    intents: ["I'd like to order a cake.", "Take a bakery order.", "We need a cake for a party."],
    fields: [
      field(
        "flavor",
        "chocolate vanilla lemon carrot strawberry coconut coffee banana cherry",
        "The flavor is #.",
        "It should taste of #.",
      ),
      field(
        "shape",
        "round square oval rectangular triangular",
        "The shape should be #.",
        "Make it # in shape.",
      ),
      field("candles", range(2, 60), "Put # candles on it.", "The number of candles is #."),
      day,
      name,
    ],
  },
  {
    name: "concert",
    intents: ["I want concert tickets.", "Get me into a concert.", "We're going to see live music."],
    fields: [
      field(
        "genre",
        "jazz rock folk blues opera techno reggae soul punk",
        "The genre is #.",
        "We want to hear #.",
      ),
      field("tickets", range(2, 10), "I need # tickets.", "The number of tickets is #."),
      city,
      month,
      field("row", range(11, 45), "We'd like row #.", "The row is #."),
    ],
  },
];
