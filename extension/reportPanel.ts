export * from "./runs/reportPanel";
