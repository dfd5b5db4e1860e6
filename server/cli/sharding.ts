import type { Print, Program } from "./command";

export const addShardingCommands: (program: Program, print: Print) => void = () => undefined;
