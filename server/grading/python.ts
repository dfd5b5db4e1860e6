import { plural } from "../units";
import type { Grade, PythonCheck, TextTest } from "./expect";
import { mainBlock, pythonBlocks } from "./python-code";
import { type Ending, runProgram } from "./python-sandbox";
import { isRightResult, testsOf } from "./python-tests";
import { excerpt, fail, pass, unanswered } from "./verdict";

const DEFAULT_SECONDS = 10;

function describe({ kind, text }: Ending, { output }: TextTest): string {
  if (kind === "stopped") return text;
  return kind === "raised"
    ? `failed with ${excerpt(text)}`
    : `returned ${excerpt(text)}, not ${excerpt(output)}`;
}

export async function checkPython(check: PythonCheck, reply: string, signal?: AbortSignal): Promise<Grade> {
  const blocks = pythonBlocks(reply);
  const answer = mainBlock(blocks);
  if (answer === undefined) return unanswered("The reply defines no Python function.");
  const { function: name, prelude = "", seconds = DEFAULT_SECONDS } = check;

  // Tests can be large, so they are unpacked only once the program has its turn.
  const prepare = async () => {
    const tests = await testsOf(check);
    let passed = 0;
    const decide = (ending: Ending): Grade | undefined => {
      const test = tests[passed++];
      if (test && (ending.kind !== "returned" || !isRightResult(ending.text, test))) {
        const call = `${name}(${excerpt(test.input.slice(1, -1))})`;
        return fail(answer, `In test ${passed} of ${tests.length}, ${call} ${describe(ending, test)}.`);
      }
      return passed < tests.length
        ? undefined
        : pass(answer, `The function passes ${plural(passed, "test")}.`);
    };
    return { program: { prelude, blocks, name, inputs: tests.map(({ input }) => input) }, decide };
  };
  return runProgram(prepare, seconds, signal);
}
