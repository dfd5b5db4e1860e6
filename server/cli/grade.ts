import type { Print, Program } from "./command";

export const addGradeCommands: (program: Program, print: Print) => void = () => undefined;
