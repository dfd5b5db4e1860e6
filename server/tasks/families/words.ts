// Vocabulary and phrasing that the families share.
import type { Random } from "../../random";

export const words = (list: string): string[] => list.split(" ");

export const names = words(
  "Alice Amara Boris Carlos Chloe Daniel Diego Elena Emma Farid Fiona George Hannah Hugo Ingrid Isaac Jamal Julia Kenji Laura Liam Lucas Maria Mateo Nadia Noah Olga Oscar Pablo Priya Rachel Ravi Sofia Stefan Tariq Tessa Victor Wendy Yusuf Zara",
);
export const cities = words(
  "Amsterdam Athens Bangkok Berlin Boston Cairo Chicago Dallas Denver Dublin Geneva Glasgow Helsinki Istanbul Lagos Lisbon London Madrid Melbourne Miami Milan Montreal Mumbai Nairobi Oslo Paris Prague Seattle Seoul Sydney Tokyo Toronto Vienna Warsaw",
);
export const days = words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday");
export const months = words(
  "January February March April May June July August September October November December",
);
export const colors = words("red blue green yellow black white purple pink brown orange silver teal");
export const languages = words(
  "Spanish French German Italian Japanese Korean Portuguese Arabic Hindi Dutch Swedish Greek Turkish",
);

/** Puts the value in place of `#`. "a #" becomes "an" before a vowel. */
export const fill = (phrasing: string, value: string | number): string =>
  phrasing.replace(/\b([Aa]) #/, /^[aeio]/i.test(String(value)) ? "$1n #" : "$&").replace("#", String(value));

export const say = (random: Random, phrasings: readonly string[], value: string | number): string =>
  fill(random.pick(phrasings), value);

export const some = <T>(random: Random, items: readonly T[], count: number): T[] =>
  random.shuffled(items).slice(0, count);

export const listed = (items: string[]): string =>
  items.length < 3 ? items.join(" and ") : `${items.slice(0, -1).join(", ")} and ${items.slice(-1).join("")}`;
