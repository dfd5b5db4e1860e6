import type { ViewName } from "../../server/protocol";

/** Each view in plain words. `color` is a CSS variable. */
export const views: Record<ViewName, { title: string; meaning: string; color: string }> = {
  full: { title: "Full", meaning: "The whole task in one message.", color: "--full" },
  concat: { title: "Concat", meaning: "The user's turns as a list in one message.", color: "--listed" },
  shuffled: {
    title: "Shuffled",
    meaning: "The user's turns as a list, in another order.",
    color: "--listed",
  },
  sharded: {
    title: "Contaminated",
    meaning: "Turn by turn (sharded): the model reads its own earlier replies.",
    color: "--contaminated",
  },
  cleaned: {
    title: "Cleaned",
    meaning: "The same user turns, with the model's replies deleted.",
    color: "--cleaned",
  },
  recap: {
    title: "Recap",
    meaning: "Turn by turn, then one more turn that repeats them all.",
    color: "--remedy",
  },
  snowball: {
    title: "Snowball",
    meaning: "Turn by turn, each turn repeating the earlier ones.",
    color: "--remedy",
  },
  consolidated: {
    title: "Consolidated",
    meaning: "A fresh chat on one prompt that the model wrote from the user turns.",
    color: "--remedy",
  },
};
