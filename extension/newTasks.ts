export * from "./authoring/newTasks";
