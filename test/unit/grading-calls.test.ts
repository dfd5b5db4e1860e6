import fc from "fast-check";
import { expect, test } from "vitest";
import { gradeSchema } from "../../server/grading/expect";
import { fence, gradeOf, outcomeOf } from "../support/grading";

const trip = {
  calls: [
    { "maps.route": { to: ["New York, NY"], km: [5.0], mode: ["car", ""] } },
    { "maps.route": { to: ["Oslo"], km: [120], mode: ["bus"] } },
  ],
};
const [first, second] = ['maps.route(to="New York, NY", km=5)', "maps.route(to='Oslo', km=120, mode='bus')"];
const [one, two] = [
  { to: "New York, NY", km: 5 },
  { to: "Oslo", km: 120, mode: "bus" },
];
const json = (...values: unknown[]) => values.map((value) => JSON.stringify(value)).join("\n");

test.each([
  [`[${second}, ${first}]`, "passes"],
  [
    `Here's the call(s) to maps.route(to, km):\n${fence("python", `${first}  # near\nprint(${second})`)}\nDone (I hope).`,
    "passes",
  ],
  [`First ${first}, and then ${second}. Together: [${first}, ${second}]`, "passes"],
  [`[maps.route(to="new-york_N.Y./*^", km=5.0, mode=None), ${second}]`, "passes"],
  [`[maps.route("New York, NY", 5), maps.route("Oslo", mode=bus, km=2 * 60)]`, "passes"],
  [json({ name: "maps.route", arguments: one }, { name: "maps.route", arguments: two }), "passes"],
  [
    json({
      tool_calls: [one, two].map((call) => ({ function: { name: "maps.route", arguments: json(call) } })),
    }),
    "passes",
  ],
  [json([{ "maps.route": one }, { "maps.route": two }]), "passes"],
  [fence("python", `a = ${first}\nprint(a)\nb = ${second}\nprint("Route:", b, sep=" ")`), "passes"],
  [`functions.${first}\nfunctions.${second}`, "passes"],
  [[one, two].map((call) => `<function=maps.route>${json(call)}</function>`).join("\n"), "passes"],
  [`maps.route(${json(one)}), maps.route(${json(two)})`, "passes"],
  [`[${first}, ${second}], that is, maps.route(km=5, to="New York, NY") first.`, "passes"],
  [`[${first}, maps.route(to="Oslo", km=1)]\nHere are the updated calls:\n[${first}, ${second}]`, "passes"],
  [`[${first}, ${second}]\nCorrection:\n[${first}, maps.route(to="Oslo", km=1)]`, "fails"],
  [`${first}\nWait, I forgot the other one:\n${second}`, "passes"],
  [first, "fails"],
  [`[${first}, ${first}]`, "fails"],
  [`[${first}, ${second}, ${second}]`, "fails"],
  [`[${first}, ${second}, notify("me")]`, "fails"],
  [`[${first}, ${second.replace(", mode='bus'", "")}]`, "fails"],
  [`[${first}, ${second.replace("km=", "fast=True, km=")}]`, "fails"],
  [`[${first}, ${second.replace("120", "-120")}]`, "fails"],
  [`[${first}, ${second.replace("120", "'120'")}]`, "fails"],
  [`[${first}, ${second.replace("120", "int('120')")}]`, "fails"],
  [`[${first}, ${second.replace("maps.", "")}]`, "fails"],
  ["I could use maps.route(), but where to?", "is unanswered"],
])("%j %s", async (reply, outcome) => expect(await outcomeOf(trip, reply)).toBe(outcome));

test.each([
  [[{ f: { n: [1, 2] } }, { f: { n: [1] } }], "[f(n=1), f(n=2)]", "passes"],
  [[{ f: { p: [{ name: ["Ada"], age: [3, ""] }] } }], "f(p={'name': 'ADA'})", "passes"],
  [[{ f: { p: [{ name: ["Ada"] }] } }], "f(p={'name': 'Bo'})", "fails"],
  [[{ f: { from: [[1, 2]], on: [true] } }], "f(from=(1, 2), on=true)", "passes"],
  [[{ f: { on: [true] } }], "f(on=1)", "fails"],
  [[{ f: { rate: ["1.5"] } }], "f(rate='15')", "fails"],
  [[{ f: { of: ["lambda x: x**3"] } }], "f(of=lambda x: x ** 3)", "passes"],
  [[{ "get-time": {} }], "get-time()", "passes"],
])("against %j, %j %s", async (calls, reply, outcome) =>
  expect(await outcomeOf({ calls }, reply)).toBe(outcome),
);

test("a wrong call is named with its fault", async () => {
  expect((await gradeOf(trip, `${first}, ${second.replace("120", "12")}`)).reason).toBe(
    "Call 2, to maps.route, is wrong: km is 12, not 120.",
  );
});

test("any value is read back from Python-style text", async () => {
  const scalar = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.integer(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(scalar), async (value) => {
      expect(await outcomeOf({ calls: [{ f: { x: [value] } }] }, `Sure: f(x=${JSON.stringify(value)})`)).toBe(
        "passes",
      );
    }),
    { seed: 1 },
  );
});

test.each(["f(", "f(x=[", "f(x='", "f(x=1) ", '{"f":', "a."])(
  "a long run of %j gets a grade",
  async (piece) => {
    gradeSchema.parse(await gradeOf({ calls: [{ f: { x: [1] } }] }, piece.repeat(5000) + ")".repeat(5000)));
  },
);
