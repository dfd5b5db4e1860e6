import fc from "fast-check";
import { expect, test } from "vitest";
import { align } from "../../webview/chats/spans";
import { renderMarkdown } from "../../webview/conversation/markdown";

const escapes: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };

/** The text nodes that a browser would make of the rendered Markdown. */
const shownTexts = (source: string) =>
  renderMarkdown(source)
    .split(/<[^>]*>/)
    .map((html) => ({ data: html.replace(/&\w+;/g, (entity) => escapes[entity]) }));

const startsOf = (word: string, source: string) =>
  [...align(shownTexts(source), source)]
    .filter(({ shown, from, to }) => shown.data.slice(from, to) === word)
    .map(({ start }) => start);

test.each([
  "A **sofa**, not a `sofa`.\n\n- sofa\n- 🛋️ _sofa_",
  '# sofa\n\n```json\n{"item": "sofa"}\n```\n> sofa',
  "| a | b |\n|---|---|\n| sofa | 1\\*2 &copy; |\r\n\r\n1. sofa <b>sofa</b>",
])("a selected word is found where the model wrote it: %j", (source) => {
  expect(startsOf("sofa", source)).toEqual([...source.matchAll(/sofa/g)].map(({ index }) => index));
});

test("whatever Markdown shows is found in its source, in order", () => {
  const part = fc.constantFrom(
    ..."* ** _ ` ``` \\ # > - 1. | &amp; &#65; [ ] ( ) < ~~ é 椅 🛋 a b".split(" "),
    " ",
    "\n",
    "\n\n",
    "\t",
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 40 }), (parts) => {
      const source = parts.join("");
      const texts = shownTexts(source);
      const found = [...align(texts, source)].map(({ from, to, start }) =>
        source.slice(start, start + to - from),
      );
      expect(found.join("")).toBe(texts.map(({ data }) => data.replace(/\s/g, "")).join(""));
    }),
    { seed: 5, numRuns: 2000 },
  );
});
