import { describeProblem } from "../runs/experiment";
import { families, generateTasks } from "../tasks/generate";
import { checkTaskFile } from "../tasks/read";
import { writeTaskFile } from "../tasks/write";
import { plural } from "../units";
import { count, number, type Print, PROBLEMS_FOUND, type Program } from "./command";

export function addTaskCommands(program: Program, print: Print): void {
  program
    .command("check")
    .description("find the problems in a task file")
    .argument("<tasks>", "a task file")
    .action(async (path) => {
      const { tasks, problems } = await checkTaskFile(path);
      const total = `${plural(tasks, "task")}, ${plural(problems.length, "problem")}`;
      print({
        value: { tasks, problems },
        text: [...problems.map((problem) => describeProblem(path, problem)), total].join("\n"),
        status: problems.some(({ severity }) => severity === "error") ? PROBLEMS_FOUND : 0,
      });
    });

  program
    .command("generate")
    .description("write tasks with known answers")
    .argument("<family>", families.map(({ name }) => name).join(", "))
    .requiredOption("--out <tasks>", "the file to write, such as forms.tasks.jsonl")
    .option("--count <n>", "how many tasks", count, 50)
    .option("--seed <n>", "the same seed gives the same tasks", number, 0)
    .option("--difficulty <n>", "from 1 to 5", number)
    .option("--force", "replace the file if it exists")
    .addHelpText(
      "after",
      ["\nFamilies:", ...families.map(({ name, description }) => `  ${name.padEnd(13)}${description}`)].join(
        "\n",
      ),
    )
    .action(async (family, { out, force, ...recipe }) => {
      const value = await writeTaskFile(out, generateTasks({ family, ...recipe }), force);
      print({ value, text: `Wrote ${plural(value.tasks, "task")} to ${out}` });
    });
}
