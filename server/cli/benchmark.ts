import type { Print, Program } from "./command";

export const addBenchmarkCommands: (program: Program, print: Print) => void = () => undefined;
