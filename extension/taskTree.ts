export * from "./authoring/tree";
