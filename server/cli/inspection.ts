import type { Print, Program } from "./command";

export const addInspectionCommands: (program: Program, print: Print) => void = () => undefined;
