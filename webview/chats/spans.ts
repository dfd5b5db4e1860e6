// Between a stretch of a message as it is shown, and offsets in the text that the model wrote.
import type { TextSpan } from "../../server/protocol";

/** A word or a sign: where it stands in a shown text, and where in the source. */
interface Piece<Shown> {
  shown: Shown;
  from: number;
  to: number;
  start: number;
}

/** Markdown only takes characters away, so what is shown can be found in the source, in order. */
export function* align<Shown extends { data: string }>(
  texts: Iterable<Shown>,
  source: string,
): Generator<Piece<Shown>> {
  let cursor = 0;
  for (const shown of texts) {
    for (const { 0: word, index } of shown.data.matchAll(/[\p{L}\p{N}]+|\S/gu)) {
      const start = source.indexOf(word, cursor);
      if (start < 0) continue;
      cursor = start + word.length;
      yield { shown, from: index, to: index + word.length, start };
    }
  }
}

/** Leaves out what a comparison shows of the reply before. */
function* textNodes(element: Element): Generator<Text> {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode())
    if (!node.parentElement?.closest("del")) yield node as Text;
}

export function spanOf(element: Element, source: string, range: Range): TextSpan | undefined {
  let span: TextSpan | undefined;
  for (const { shown, from, to, start } of align(textNodes(element), source)) {
    if (!range.intersectsNode(shown)) continue;
    const first = shown === range.startContainer ? Math.max(from, range.startOffset) : from;
    const last = shown === range.endContainer ? Math.min(to, range.endOffset) : to;
    if (first < last) span = { start: span?.start ?? start + first - from, end: start + last - from };
  }
  return span;
}

export function rangeOf(element: Element, source: string, span: TextSpan): Range {
  const range = new Range();
  for (const { shown, from, to, start } of align(textNodes(element), source)) {
    if (start >= span.end) break;
    if (start + to - from <= span.start) continue;
    if (range.collapsed) range.setStart(shown, from + Math.max(0, span.start - start));
    range.setEnd(shown, Math.min(to, from + span.end - start));
  }
  return range;
}
