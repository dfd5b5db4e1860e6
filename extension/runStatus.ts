export * from "./runs/status";
