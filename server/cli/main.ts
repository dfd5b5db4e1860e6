#!/usr/bin/env node
// The worker's front door for the command line.
import { Console } from "node:console";
import { Command, CommanderError } from "@commander-js/extra-typings";
import { version } from "../../package.json";
import { messageOf } from "../failure";
import { printable } from "../documents/text";
import { COULD_NOT_RUN, INTERRUPTED, type Print } from "./command";
import { addAblateCommand } from "./ablate";
import { addBenchmarkCommands } from "./benchmark";
import { addChatCommands } from "./chats";
import { addComparisonCommands } from "./comparison";
import { addDoctorCommand } from "./doctor";
import { addGradeCommands } from "./grade";
import { addInspectionCommands } from "./inspection";
import { addShardingCommands } from "./sharding";
import { addJobCommands } from "./jobs";
import { addRunCommands } from "./runs";
import { addTaskCommands } from "./tasks";

// Libraries print, and stdout is for results alone.
globalThis.console = new Console(process.stderr);

const program = new Command("unlost")
  .description("Measure how much a language model loses to its own earlier replies.")
  .version(version)
  .option("--json", "print one JSON value on stdout")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

const print: Print = ({ value, text, status = 0 }) => {
  const output = program.opts().json ? JSON.stringify(value) : text;
  // An idle engine or connection would keep the process alive.
  process.stdout.write(output && `${output}\n`, () => process.exit(status));
};

addTaskCommands(program, print);
addShardingCommands(program, print);
addRunCommands(program, print);
addComparisonCommands(program, print);
addGradeCommands(program, print);
addBenchmarkCommands(program, print);
addChatCommands(program, print);
addInspectionCommands(program, print);
addJobCommands(program, print);
addAblateCommand(program, print);
addDoctorCommand(program, print);

// Under Electron, which runs detached jobs, Commander would otherwise take the script for a command.
program.parseAsync(process.argv, { from: "node" }).catch((error: unknown) => {
  const alreadyPrinted = error instanceof CommanderError;
  if (alreadyPrinted && error.exitCode === 0) return;
  if (error instanceof Error && error.name === "AbortError") process.exit(INTERRUPTED);
  if (!alreadyPrinted) console.error(messageOf(error).split("\n").map(printable).join("\n"));
  print({ value: { error: messageOf(error) }, text: "", status: COULD_NOT_RUN });
});
