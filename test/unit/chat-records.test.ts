import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_RECORD_BYTES, splitRecords } from "../../server/transcripts/records";

const seeded = { seed: 5, numRuns: 200 };

async function split(text: string | Buffer, size = 2 ** 20) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
  const pieces = [];
  for await (const piece of splitRecords(chunks)) pieces.push(piece);
  return pieces;
}

const gist = async (text: string | Buffer) =>
  (await split(text)).map(
    (piece) => piece.value?.n ?? `${piece.line}: ${piece.fault.split(/[.,(]/)[0].trim()}`,
  );

const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],:\n\u2028é😀a ') });
const records = fc
  .array(fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 }))), { maxLength: 6 })
  .map((values) => JSON.parse(JSON.stringify(values)));
const layouts = [
  (values) => values.map((value) => JSON.stringify(value)).join("\n"),
  (values) => `\ufeff${values.map((value) => `${JSON.stringify(value)}\r\n\r\n`).join("")}`,
  (values) => values.map((value) => JSON.stringify(value, null, 2)).join("\n"),
  (values) => JSON.stringify(values),
  (values) => JSON.stringify(values, null, "\t"),
  (values) => JSON.stringify(values, null, 1).replace(/\n +/g, "\n"),
];

test("every layout gives the records and their bytes, wherever the chunks end", () =>
  fc.assert(
    fc.asyncProperty(
      records,
      fc.constantFrom(...layouts),
      fc.integer({ min: 1, max: 40 }),
      async (values, layout, size) => {
        const bytes = Buffer.from(layout(values));
        const pieces = await split(bytes, size);
        expect(pieces.map(({ value }) => value)).toEqual(values);
        expect(pieces.map(({ start, end }) => JSON.parse(bytes.toString("utf8", start, end)))).toEqual(
          values,
        );
      },
    ),
    seeded,
  ));

test("a line that is cut anywhere costs only itself", () =>
  fc.assert(
    fc.asyncProperty(
      records,
      fc.nat(),
      fc.nat(),
      fc.integer({ min: 1, max: 40 }),
      async (values, which, where, size) => {
        fc.pre(values.length > 0);
        const lines = values.map((value) => Buffer.from(`${JSON.stringify(value)}\n`));
        const index = which % lines.length;
        lines[index] = Buffer.concat([
          lines[index].subarray(0, 1 + (where % (lines[index].length - 2))),
          Buffer.from("\n"),
        ]);
        const pieces = await split(Buffer.concat(lines), size);
        expect(pieces.map(({ line, value }) => [line, value])).toEqual(
          values.map((value, at) => [at + 1, at === index ? undefined : value]),
        );
      },
    ),
    seeded,
  ));

test("any bytes end, and give the same in any chunks", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: fc.constantFrom(...'"\\{}[],:\n 1'), maxLength: 80, size: "max" }),
      async (text) => {
        expect(await split(text, 1)).toEqual(await split(text));
      },
    ),
    { ...seeded, numRuns: 1000 },
  ));

test.each([
  ["Python's NaN", '{"n":1,"a":[NaN,-Infinity],"b":"NaN"}', [1]],
  [
    "a missing comma in a one-line list",
    '[{"n":1},{"n":2 "a":1},{"n":3}]',
    [1, "1: It is not valid JSON", 3],
  ],
  [
    "stray values in a list",
    '[null,"a,]",{"n":1}]',
    ["1: It is not a JSON object", "1: It is not a JSON object", 1],
  ],
  [
    "a deep line",
    `{"a":${"[".repeat(64)}${"]".repeat(64)}}\n`,
    ["1: It nests deeper than the limit of 64 levels"],
  ],
  ["two records on a line", '{"n":1}{"n":2}\n', [1, 2]],
  ["a stray line", '{"n":1}\noops "\n{"n":2}', [1, "2: It is not a JSON object", 2]],
  ["a download that ends in a record", '[{"n":1},{"n":', [1, "1: It is cut short"]],
  ["a download that ends between records", '[{"n":1},', [1, "1: It is cut short"]],
  [
    "a lost quote in a printed list",
    '[\n {\n  "n": "a,\n  "b": [\n   {}\n  ]\n },\n {\n  "n": 2\n }\n]',
    ["2: It is cut short", 2],
  ],
  ["a lost brace in a printed list", '[\n {\n  "a": {\n },\n {\n  "n": 2\n }\n]', ["2: It is cut short", 2]],
  ["another encoding", Buffer.from('{"a":"é"}\n{"n":2}', "latin1"), ["1: It is not UTF-8 text", 2]],
  [
    "deep nesting",
    `[{"a":${"[".repeat(1e5)}${"]".repeat(1e5)}},{"n":2}]`,
    ["1: It nests deeper than the limit of 64 levels", 2],
  ],
])("%s", async (_, text, expected) => expect(await gist(text)).toEqual(expected));

test("a record past the size limit is skipped, and its neighbours are read", async () => {
  expect(await gist(`[{"n":1},{"a":"${"x".repeat(MAX_RECORD_BYTES)}"},{"n":3}]`)).toEqual([
    1,
    "1: It is larger than the limit of 64 MB",
    3,
  ]);
});

test("many lines that never close are each refused", async () => {
  expect(await split('{"a":[\n'.repeat(20_000))).toHaveLength(20_000);
});

test("a syntax error does not quote the chat", async () => {
  expect((await split('{"content": my secret}'))[0].fault).not.toContain("secret");
});
