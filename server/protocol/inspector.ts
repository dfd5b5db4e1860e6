export type * from "./bridge";
