// Test results in the XML that CI services read.
import { h } from "preact";
import { renderToString } from "preact-render-to-string";

export interface TestCase {
  group: string;
  name: string;
  /** Absent when it passed. */
  problem?: "failure" | "error" | "skipped";
  message: string;
}

/** XML 1.0 cannot hold these, even escaped. */
const legal = (text: string): string => text.replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");

export function asJunit(name: string, cases: TestCase[]): string {
  const count = (kind: TestCase["problem"]) => cases.filter(({ problem }) => problem === kind).length;
  const totals = {
    name: legal(name),
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
  };
  const elements = cases.map(({ group, name, problem, message }) => [
    "\n",
    h(
      "testcase",
      { classname: legal(group), name: legal(name) },
      h(problem ?? "system-out", problem ? { message: legal(message) } : {}, legal(message)),
    ),
  ]);
  const suite = h("testsuite", { ...totals, skipped: count("skipped") }, elements, "\n");
  return `<?xml version="1.0" encoding="UTF-8"?>\n${renderToString(h("testsuites", totals, suite))}\n`;
}
