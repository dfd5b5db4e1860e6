// Test results in the XML that CI services read.

export interface TestCase {
  group: string;
  name: string;
  /** Absent when it passed. */
  problem?: "failure" | "error" | "skipped";
  message: string;
}

/** XML 1.0 cannot hold control codes, even escaped. */
const escaped = (text: string | number): string =>
  String(text)
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"\t\n]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number>, content: string): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  return `<${name}${written.join("")}>${content}</${name}>`;
}

export function asJunit(name: string, cases: TestCase[]): string {
  const count = (kind: TestCase["problem"]) => cases.filter(({ problem }) => problem === kind).length;
  const totals = { name, tests: cases.length, failures: count("failure"), errors: count("error") };
  const elements = cases.map(({ group, name, problem, message }) => {
    const outcome = element(problem ?? "system-out", problem ? { message } : {}, escaped(message));
    return element("testcase", { classname: group, name }, outcome);
  });
  const suite = element("testsuite", { ...totals, skipped: count("skipped") }, `\n${elements.join("\n")}\n`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, suite)}\n`;
}
