// The fields that forms are made of, and those that many forms share.
import { cities, colors, days, languages, months, names, words } from "./words";

/** Every value is one singular word or one whole number, and its phrasings spell it exactly as it is expected. */
export interface Field {
  key: string;
  values: readonly (string | number)[];
  phrasings: string[];
}

export interface FormKind {
  name: string;
  intents: string[];
  fields: Field[];
}

export const field = (key: string, values: Field["values"] | string, ...phrasings: string[]): Field => ({
  key,
  values: typeof values === "string" ? words(values) : values,
  phrasings,
});
export const range = (low: number, high: number): number[] =>
  Array.from({ length: high - low + 1 }, (_, i) => low + i);

export const name = field("name", names, "My name is #.", "Put it under the name #.", "The name is #.");
export const city = field("city", cities, "The city is #.", "I need it in #.", "It has to be in #.");
export const day = field("day", days, "The day is #.", "Make it on #.", "# is the day that suits me.");
export const month = field("month", months, "The month is #.", "It will be in #.", "I'm aiming for #.");
export const color = field("color", colors, "It should be #.", "The color is #.", "I'd like it in #.");
export const size = field("size", "small medium large", "The size is #.", "Make it #.", "I'll take size #.");
export const quantity = field(
  "quantity",
  range(2, 12),
  "I need #.",
  "The quantity is #.",
  "I'll take # of them.",
);
export const guests = field("guests", range(2, 10), "There will be # guests.", "The number of guests is #.");
export const priority = field(
  "priority",
  "low medium high critical",
  "The priority is #.",
  "Rate its priority as #.",
);
export const level = field(
  "level",
  "beginner intermediate advanced",
  "My level is #.",
  "The level should be #.",
);
export const language = field("language", languages, "The language is #.", "Its language is #.");
