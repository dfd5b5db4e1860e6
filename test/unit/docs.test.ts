// What the manual names must exist: pages, headings, files, commands, flags and settings.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json";
import { execute } from "../support/programs";

const repository = join(__dirname, "../..");
const pagesIn = (folder: string) =>
  readdirSync(join(repository, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));
const pages = [".", "docs", "media/walkthrough"].flatMap(pagesIn);

const { commands, configuration } = manifest.contributes;
const titles = commands.map(({ title }) => title.replace(/…$| \(.*/, ""));
const settings = configuration.flatMap(({ properties }) => Object.keys(properties));

const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);

function read(path: string) {
  const text = readFileSync(path, "utf8");
  const tokens = new MarkdownIt().parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);
  const code = tokens.filter(({ type }) => type === "fence" || type === "code_inline");
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return {
    text,
    code: code.map(({ content }) => content.replaceAll("\\\n", "")).join("\n"),
    links: tokens.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []).map(String),
    anchors: headings.map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\d -]/gu, "")
        .replaceAll(" ", "-"),
    ),
  };
}

const helps = new Map<string, string>();
async function helpOf(command: string): Promise<string> {
  const args = [join(repository, "dist/cli.js"), ...command.split(" "), "--help"];
  const help = helps.get(command) ?? (await execute(process.execPath, args)).stdout;
  helps.set(command, help);
  return help;
}

describe.each(pages)("%s", (page) => {
  const path = join(repository, page);
  const { text, code, links } = read(path);

  test("links to pages and headings that exist", () => {
    const broken = links.filter((link) => {
      if (/^\w+:/.test(link)) return false;
      const [file, anchor] = decodeURI(link).split("#");
      const target = file ? join(dirname(path), file) : path;
      return !existsSync(target) || (anchor && !read(target).anchors.includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test("names files, scripts, settings and editor commands that exist", () => {
    const files = [
      ...all(code, /(?<![\w/.-])((?:extension|media|server|test|webview)\/[\w./-]*)/g),
      ...all(code, /npm run bench -- ([a-z][\w-]*)/g).map((name) => `test/bench/${name}.bench.ts`),
    ];
    expect([
      ...files.filter((file) => !existsSync(join(repository, file))),
      ...all(code, /npm run (\w+)/g).filter((script) => !(script in manifest.scripts)),
      ...all(code, /^(unlost\.(?!vsix|KIND)\w+)/gm).filter((name) => !settings.includes(name)),
      ...all(text, /\*\*Unlost: (.+?)…?\*\*/g).filter((title) => !titles.includes(title)),
    ]).toEqual([]);
  });

  test("gives each command only flags that it has", async () => {
    for (const [, command, rest] of code.matchAll(/(?:^|\s)unlost ((?:jobs )?[a-z]+)([^#|&"\n]*)/g)) {
      const help = await helpOf(command);
      expect(help).toContain(`Usage: unlost ${command} `);
      const flags = all(help, /^ +(?:-\w, )?(--[\w-]+)/gm);
      expect(flags, command).toEqual(expect.arrayContaining(all(rest, / (--[\w-]+)/g)));
    }
  });
});
