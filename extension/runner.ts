export * from "./runs/runner";
