export * from "./runs/commands";
