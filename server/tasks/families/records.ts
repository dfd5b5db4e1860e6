// Forms that put something on record.
import { city, day, field, type FormKind, language, level, month, name, priority, range } from "./fields";
import { cities, days, months, names } from "./words";

export const records: FormKind[] = [
  {
    name: "pet",
    intents: ["I'm registering my pet at the vet.", "Make a record for my pet.", "My pet needs a new file."],
    fields: [
      field(
        "species",
        "dog cat rabbit parrot hamster turtle ferret horse lizard goat",
        "My pet is a #.",
        "The species is #.",
      ),
      field(
        "name",
        "Biscuit Luna Pepper Milo Ziggy Coco Rex Maple Waffles Nala Otis Bean",
        "Its name is #.",
        "We call it #.",
      ),
      field("age", range(2, 14), "It is # years old.", "Its age is #."),
      field("color", "black white brown golden cream tan", "Its color is #.", "It is # all over."),
      field("owner", names, "The owner is #.", "It belongs to #."),
    ],
  },
  {
    name: "contact",
    intents: [
      "Add someone to my contacts.",
      "I met someone and want to save their details.",
      "Make a new address book entry.",
    ],
    fields: [
      field("name", names, "Their name is #.", "The person is called #."),
      field(
        "job",
        "teacher nurse plumber lawyer chef pilot dentist architect farmer designer",
        "They work as a #.",
        "Their job is #.",
      ),
      field("city", cities, "They live in #.", "Their city is #."),
      field("age", range(21, 69), "They are # years old.", "Their age is #."),
      field(
        "hobby",
        "chess tennis painting hiking baking fishing gardening photography",
        "Their hobby is #.",
        "In their free time they enjoy #.",
      ),
    ],
  },
  {
    name: "meeting",
    intents: ["Schedule a meeting for me.", "I need to set up a meeting.", "Put a meeting in my calendar."],
    fields: [
      field(
        "topic",
        "budget hiring marketing security design sales training safety pricing",
        "The topic is #.",
        "We will talk about #.",
      ),
      day,
      field("room", range(101, 499), "We meet in room #.", "The room number is #."),
      field("host", names, "The host is #.", "# will host it."),
      field("attendees", range(3, 25), "There will be # attendees.", "The number of attendees is #."),
    ],
  },
  {
    name: "bug-report",
    intents: ["I want to report a bug.", "File a bug report for me.", "Something is broken on our website."],
    fields: [
      field(
        "browser",
        "Firefox Chrome Safari Edge Opera Brave Vivaldi",
        "The browser is #.",
        "It happens when I browse with #.",
      ),
      field(
        "page",
        "checkout login search settings profile billing signup dashboard",
        "The broken page is #.",
        "The page with the problem is #.",
      ),
      priority,
      field("assignee", names, "Assign it to #.", "The assignee is #."),
      field("version", range(2, 40), "It appeared in version #.", "The version is #."),
    ],
  },
  {
    name: "course",
    intents: ["Sign me up for a course.", "I want to join an evening class.", "I'm enrolling in a course."],
    fields: [
      field(
        "subject",
        "biology history algebra chemistry pottery economics drawing philosophy astronomy",
        "The subject is #.",
        "I want to study #.",
      ),
      level,
      day,
      field("teacher", names, "The teacher is #.", "It is taught by #."),
      field("weeks", range(4, 16), "It runs for # weeks.", "The number of weeks is #."),
    ],
  },
  {
    name: "book",
    intents: ["Add a book to my catalogue.", "I want to log a book I read.", "Make a library record."],
    fields: [
      field(
        "genre",
        "mystery fantasy romance horror biography poetry thriller comedy",
        "The genre is #.",
        "Its genre would be #.",
      ),
      field(
        "author",
        "Okafor Lindgren Tanaka Moreau Alvarez Novak Haddad Fischer Rossi Kowalski",
        "The author is #.",
        "It was written by #.",
      ),
      field("year", range(1950, 2023), "It came out in #.", "The year is #."),
      field("pages", range(90, 800), "It has # pages.", "The number of pages is #."),
      language,
    ],
  },
  {
    name: "workout",
    intents: [
      "Log my workout.",
      "I just finished training and want to record it.",
      "Add an entry to my exercise diary.",
    ],
    fields: [
      field(
        "sport",
        "running swimming cycling rowing boxing yoga climbing tennis skating",
        "The sport was #.",
        "My sport this time was #.",
      ),
      field("minutes", range(10, 95), "It lasted # minutes.", "The number of minutes was #."),
      field("day", days, "It was on #.", "The day was #."),
      field("partner", names, "My partner was #.", "I trained with #."),
      field("mood", "happy tired calm proud relaxed energetic", "My mood was #.", "Afterwards I felt #."),
    ],
  },
  {
    name: "expense",
    intents: ["I need to file an expense.", "Record a business expense.", "I have a receipt to claim."],
    fields: [
      field(
        "category",
        "travel food software lodging parking equipment postage printing",
        "The category is #.",
        "File it under #.",
      ),
      field("amount", range(12, 950), "The amount is #.", "The amount on the receipt is #."),
      field("currency", "USD EUR GBP JPY CAD CHF AUD", "The currency is #.", "I paid in #."),
      field("month", months, "I spent it in #.", "The month was #."),
      field("approver", names, "The approver is #.", "# has to approve it."),
    ],
  },
  {
    name: "repair",
    intents: [
      "I need something repaired.",
      "Open a repair ticket.",
      "One of my devices has stopped working.",
    ],
    fields: [
      field(
        "device",
        "laptop phone printer tablet camera monitor router television speaker",
        "The device is a #.",
        "It's my # that is broken.",
      ),
      field(
        "brand",
        "Samsung Sony Lenovo Dell Asus Canon Philips Panasonic",
        "The brand is #.",
        "It was made by #.",
      ),
      priority,
      day,
      name,
    ],
  },
  {
    name: "garden",
    intents: [
      "Add a plant to my garden plan.",
      "I'm planning what to grow.",
      "Record what I'm going to sow.",
    ],
    fields: [
      field(
        "crop",
        "lettuce garlic basil corn spinach celery rhubarb cabbage broccoli kale",
        "The crop is #.",
        "I'm growing #.",
      ),
      field("rows", range(2, 12), "I'll plant # rows.", "The number of rows is #."),
      month,
      field("soil", "clay sand loam chalk peat compost", "The soil is #.", "It will grow in #."),
      field("gardener", names, "The gardener is #.", "# will look after it."),
    ],
  },
  {
    name: "job-posting",
    intents: ["I'm posting a job.", "We have a vacancy to advertise.", "Record an open position."],
    fields: [
      field(
        "role",
        "accountant engineer cashier driver editor analyst receptionist electrician",
        "The role is #.",
        "We are hiring a #.",
      ),
      city,
      field("openings", range(2, 9), "We have # openings.", "The number of openings is #."),
      language,
      field("manager", names, "The manager is #.", "They will report to #."),
    ],
  },
  {
    name: "character",
    intents: [
      "Create a character for my game.",
      "I need a new hero for our campaign.",
      "Fill in a character sheet.",
    ],
    fields: [
      field(
        "name",
        "Thorn Elara Grim Kael Mira Borin Sable Rook Lyra Fenn",
        "The hero's name is #.",
        "The hero is called #.",
      ),
      field(
        "class",
        "wizard knight archer thief druid bard monk paladin",
        "The class is #.",
        "The hero is a #.",
      ),
      field(
        "weapon",
        "sword axe bow staff dagger spear hammer mace",
        "The weapon is a #.",
        "The hero fights with a #.",
      ),
      field("level", range(2, 30), "The hero is at level #.", "The level is #."),
      field(
        "companion",
        "wolf owl fox raven bear falcon panther",
        "The companion is a #.",
        "A # comes along as companion.",
      ),
    ],
  },
];
