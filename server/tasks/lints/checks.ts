// Checks that can never pass, or never fail.
import type { JSONPath } from "jsonc-parser";
import type { Expect } from "../../grading/expect";
import { checkJson } from "../../grading/json";
import { checkNumber } from "../../grading/number";
import { checkContains, fold } from "../../grading/text";
import { quote } from "../../grading/verdict";
import type { Finding } from "../problems";
import type { TaskLine } from "../task";
import { flawOf } from "./patterns";

const never = (path: JSONPath, cause: string): Finding => ({
  severity: "warning",
  path: ["expect", ...path],
  message: `This check can never pass: ${cause}`,
});

const wordsOf = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [
        ...(Array.isArray(value) ? [] : [key]),
        ...wordsOf(inner),
      ])
    : [String(value)];

function forbiddenButRequired({ excludes, contains, equals, number, json }: Expect): Finding[] {
  if (excludes === undefined) return [];
  const required = Object.entries({ contains, equals, number, json }).map(([key, value]) => ({
    key,
    words: fold(wordsOf(value ?? []).join("\0")),
  }));
  return [excludes].flat().flatMap((text, index) => {
    const folded = fold(text);
    const clash = required.find(({ words }) => words.includes(folded));
    const path = typeof excludes === "string" ? ["excludes"] : ["excludes", index];
    return clash
      ? [
          never(
            path,
            `it forbids ${quote(text)}, which is part of what "${clash.key}" asks for. Change one of them.`,
          ),
        ]
      : [];
  });
}

/** `equals` leaves one reply, so the other checks can be tried on it. */
function againstEquals({ equals, contains, number, json }: Expect): Finding[] {
  if (equals === undefined) return [];
  const grades = {
    contains: contains === undefined ? undefined : checkContains(contains, equals),
    number: number === undefined ? undefined : checkNumber(number, equals),
    json: json && checkJson(json, equals),
  };
  return Object.entries(grades)
    .filter(([, grade]) => grade?.score === 0)
    .map(([key]) =>
      never([key], `the only reply that "equals" allows, ${quote(equals)}, fails it. Change one of them.`),
    );
}

function flawedPattern({ regex }: Expect): Finding[] {
  const flaw = regex === undefined ? undefined : flawOf(regex);
  if (!flaw) return [];
  const { message, mended } = flaw;
  const path = ["expect", "regex"];
  return [
    {
      severity: "warning",
      path,
      message: `This regex ${message}`,
      fix: () =>
        mended && {
          title: mended.title,
          edits: [{ type: "set", path, json: JSON.stringify(mended.source) }],
        },
    },
  ];
}

function impossibleCalls({ calls = [] }: Expect, { tools = [] }: TaskLine): Finding[] {
  const offered = tools.map((tool) => tool.function.name);
  return calls.flatMap((call, index) =>
    Object.entries(call).flatMap(([name, parameters]) => {
      const path = ["calls", index, name];
      if (offered.length > 0 && !offered.includes(name))
        return [
          {
            ...never(path, `"tools" has no function ${quote(name)}. Use ${offered.join(", ")}.`),
            onKey: true,
          },
        ];
      return Object.keys(parameters)
        .filter((key) => parameters[key]?.length === 0)
        .map((key) =>
          never([...path, key], `it allows no value for ${quote(key)}. List one, or "" to make it optional.`),
        );
    }),
  );
}

function contradictingTests({ python }: Expect): Finding[] {
  const results = new Map<string, string>();
  return (python?.tests ?? []).flatMap((test, index) => {
    // Floats pass within a tolerance, and an object's keys may stand in any order.
    if (!("args" in test) || /\{|\d\.\d/.test(JSON.stringify(test.returns))) return [];
    const [args, result] = [JSON.stringify(test.args), JSON.stringify(test.returns)];
    const earlier = results.get(args) ?? result;
    results.set(args, earlier);
    const cause = `an earlier test has the same arguments, and the result ${earlier}. Change one of them.`;
    return earlier === result ? [] : [never(["python", "tests", index], cause)];
  });
}

const lints = [forbiddenButRequired, againstEquals, flawedPattern, impossibleCalls, contradictingTests];

export const checkLints = (task: TaskLine): Finding[] =>
  lints.flatMap((lint) => (task.expect ? lint(task.expect, task) : []));
