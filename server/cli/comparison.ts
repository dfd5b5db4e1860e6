import type { Print, Program } from "./command";

export const addComparisonCommands: (program: Program, print: Print) => void = () => undefined;
