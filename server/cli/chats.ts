import type { Print, Program } from "./command";

export const addChatCommands: (program: Program, print: Print) => void = () => undefined;
