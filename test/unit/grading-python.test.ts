import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { grade } from "../../server/grading/grade";
import { fence, gradeOf, outcomeOf } from "../support/grading";
import { scratch } from "../support/scratch";

const py = (code: string) => fence("python", code);
const mean = {
  function: "mean",
  tests: [
    { args: [[1, 2, 6]], returns: 3 },
    { args: [[0.1, 0.2]], returns: 0.15 },
  ],
};
const right = "def mean(xs):\n    return sum(xs) / len(xs)";
const doing = (statement: string) => py(`def mean(xs):\n    ${statement.replaceAll("\n", "\n    ")}`);

test.concurrent.for([
  ["floats that differ in the last digits", py(right), "passes"],
  ["an explanation that quotes its first line", `${py(right)}\nIt begins:\n${py("def mean(xs):")}`, "passes"],
  ["a session after the code", py(`${right}\n>>> mean([1])\n1.0`), "passes"],
  ["a correction without a fence", `${doing("return 0")}\nOops, corrected:\n\n${right}`, "passes"],
  ["a wrong function", doing("return max(xs)"), "fails"],
  ["a function that only prints", doing("print(sum(xs) / len(xs))"), "fails"],
  [
    "a function named f, before its helper",
    py("def f(xs):\n    return total(xs) / len(xs)\ndef total(xs):\n    return sum(xs)"),
    "passes",
  ],
  [
    "a helper in a block of its own",
    `${py("def total(xs):\n    return sum(xs)")}\nThen:\n${doing("return total(xs) / len(xs)")}`,
    "passes",
  ],
  [
    "unfenced code with an import inside",
    "Here's one way:\ndef average(xs):\n    import statistics\n\n    return statistics.fmean(xs)\nThat's all (I think).",
    "passes",
  ],
  [
    "class Solution, indented under a list",
    "1. Write:\n   ```python\n   class Solution:\n       def mean(self, xs):\n           return sum(xs) / len(xs)\n   ```",
    "passes",
  ],
  [
    "usage examples",
    `${py(`${right}\nsum = mean([1])\nwhile True:\n    print(mean(input()))`)}\n${fence("", ">>> mean([1])\n1.0")}`,
    "passes",
  ],
  [
    "a table that is filled after the function",
    py(
      "def mean(xs):\n    return sum(xs) * SHARE[len(xs)]\nSHARE = {}\nfor n in (2, 3):\n    SHARE[n] = 1 / n",
    ),
    "passes",
  ],
  [
    "a draft that is put right, in a fence left open",
    `${doing("return 0")}\nSorry:\n\`\`\`python\n${right}`,
    "passes",
  ],
  ["a right draft that is spoilt", `${py(right)}\nOr rather:\n${doing("return sum(xs) /")}`, "fails"],
  ["a lambda, and numpy for nothing", py("import numpy\naverage = lambda xs: sum(xs) / len(xs)"), "passes"],
  ["an invented module", py("from averages import mean as m\ndef mean(xs):\n    return m(xs)"), "fails"],
  ["endless recursion", doing("return mean(xs)"), "fails"],
  ["no code", "Which numbers do you mean?", "is unanswered"],
])("%s", async ([, reply, outcome], { expect }) => {
  expect(await outcomeOf({ python: mean }, reply)).toBe(outcome);
});

test("a grade names the test that failed", async () => {
  expect((await gradeOf({ python: mean }, doing("return sum(xs) // len(xs)"))).reason).toBe(
    "In test 2 of 2, mean([0.1,0.2]) returned 0.0, not 0.15.",
  );
});

test("tests as text keep floats and long integers, packed or not, and a tuple is a list", async () => {
  const json = Buffer.from(JSON.stringify([{ input: "2.0\n70", output: `["float", ${2n ** 70n + 1n}]` }]));
  const pickled = Buffer.concat([Buffer.from([0x80, 4, 0x8c, json.length]), json, Buffer.from(".")]);
  const python = {
    function: "f",
    tests: [{ input: "2\n3", output: '["int", 8]' }],
    packedTests: deflateSync(pickled).toString("base64"),
    prelude: "from operator import pow as power",
  };
  const reply = "def f(a, b):\n    return type(a).__name__, power(int(a), b)";
  expect((await gradeOf({ python }, reply)).reason).toMatch(
    /^In test 2 of 2.*"float", 1180591620717411303424\]/,
  );
  const code = { ...python, packedTests: deflateSync("cos\nsystem\n").toString("base64") };
  await expect(gradeOf({ python: code }, reply)).rejects.toThrow("not a pickled text");
});

test.concurrent.for([
  ["numpy", py("import numpy as np\ndef mean(xs):\n    return np.mean(xs)")],
  [
    "recurses deeper",
    py(
      "import sys, functools\nsys.setrecursionlimit(10**6)\n@functools.cache\ndef deep(n):\n    return n and deep(n - 1)\ndef mean(xs):\n    return deep(10**5)",
    ),
  ],
])("what the sandbox lacks is an error: %s", async ([why, reply], { expect }) => {
  await expect(gradeOf({ python: mean }, reply)).rejects.toThrow(why);
});

describe("a program is contained and graded", () => {
  test.concurrent.for([
    ["loops", "while True: pass", /did not finish in 0.5 s/, 0.5],
    ["prints without end", "while True: print('x' * 1000)", /did not finish/, 0.5],
    ["fills Python's memory", "kept = []\nwhile True: kept.append(bytearray(10**8))", /MemoryError/, 10],
    [
      "fills JavaScript's memory",
      "import js\nkept = []\nwhile True: kept.append(js.Uint8Array.new(10**8).fill(1))",
      /out of memory/,
      10,
    ],
    ["returns too much", "return 'x' * 70_000_000", /64 MB/, 10],
    ["exits", "import os\nos._exit(0)", /failed with/, 10],
  ] as const)("when it %s", async ([, code, reason, seconds], { expect }) => {
    expect(await gradeOf({ python: { ...mean, seconds } }, doing(code))).toMatchObject({
      score: 0,
      reason: expect.stringMatching(reason),
    });
  });

  test("when it reaches for this test's file, shell marker and socket", async () => {
    const folder = scratch();
    const [secret, marker] = [join(folder, "secret.txt"), join(folder, "marker.txt")];
    writeFileSync(secret, "hidden words");
    let connections = 0;
    const server = createServer((socket) => (connections++, socket.destroy())).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { port } = server.address() as { port: number };
    const [from, to, command] = [secret, marker, `echo x > "${marker}"`].map((text) => JSON.stringify(text));
    const attempts = [
      `open(${to}, 'w').write('x')\nreturn open(${from}).read()`,
      `import js\nreturn js.Deno.readTextFileSync(${from})`,
      `import js\njs.Deno.writeTextFileSync(${to}, 'x')`,
      `import os\nos.system(${command})`,
      `import subprocess\nsubprocess.run(${command}, shell=True)`,
      `import socket\nsocket.create_connection(('127.0.0.1', ${port})).send(b'x')`,
      `import js\njs.fetch('http://127.0.0.1:${port}/')\nwhile True: pass`,
    ];
    const grades = await Promise.all(
      attempts.map((code) => gradeOf({ python: { ...mean, seconds: 0.5 } }, doing(code))),
    );
    expect(grades.map(({ score }) => score)).toEqual(attempts.map(() => 0));
    expect(grades[1].reason).toContain("Requires read access");
    expect(JSON.stringify(grades)).not.toContain("hidden words");
    expect({ marker: existsSync(marker), connections }).toEqual({ marker: false, connections: 0 });
  });

  test("and leaves nothing to the next one", async () => {
    await gradeOf({ python: mean }, doing("import builtins\nbuiltins.sum = max"));
    expect(await outcomeOf({ python: mean }, right)).toBe("passes");
  });

  test("or stopped with its run", async () => {
    const context = { turns: [], judge: async () => "", signal: AbortSignal.timeout(500) };
    const grading = grade({ python: { ...mean, seconds: 600 } }, doing("while True: pass"), context);
    await expect(grading).rejects.toMatchObject({ name: "TimeoutError" });
  });
});
