export * from "./runs/tree";
