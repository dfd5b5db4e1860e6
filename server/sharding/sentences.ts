// Sharding without a model: one shard for each sentence, the request first.

/** Made on first use, since that takes 10 ms. */
let segmenter: Intl.Segmenter | undefined;

/** The segmenter takes these for the end of a sentence when a capital follows. */
const abbreviation = /(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e)|^\s*\d+)\.\s*$/;
const codeBlock = /(^[ \t]*```[^]*?^[ \t]*```.*)/m;
/** A line that goes on in lower case was only wrapped. */
const softWrap = /(?<=[^\s.?!:])[ \t]*\n(?=\p{Ll}(?![.)]))/gu;

/** And it misses this end, where a figure and then lower case follow. */
const beforeFigure = /(?<=(?:\p{Ll}{3}|\d)(?<!approx|^\s*\d+)\.) +(?=\p{Sc}?\d)/gmu;

function proseSentences(text: string): string[] {
  const sentences: string[] = [];
  let pending = "";
  segmenter ??= new Intl.Segmenter("en", { granularity: "sentence" });
  for (const { segment } of segmenter.segment(text.replace(softWrap, " ").replace(beforeFigure, "\n"))) {
    pending += segment;
    if (abbreviation.test(segment) || !/[\p{L}\p{N}]/u.test(pending)) continue;
    sentences.push(pending);
    pending = "";
  }
  return [...sentences.slice(0, -1), (sentences.at(-1) ?? "") + pending];
}

/** Nothing but white space is lost, and a block of code stays whole. */
export const sentencesOf = (text: string): string[] =>
  text
    .split(codeBlock)
    .flatMap((part, index) => (index % 2 ? [part] : proseSentences(part)))
    .map((sentence) => sentence.trim())
    .filter(Boolean);

export const isQuestion = (sentence: string): boolean => /[?？؟]["'”’)]*$/.test(sentence);
const command =
  /(?:^|, )(?:please )?(?:calculate|compute|determine|find|solve|write|draft|create|make|build|implement|give|list|tell|explain|describe|summari[sz]e|translate|plan|help|how|what|which)\b/i;

export const isCommand = (sentence: string): boolean => command.test(sentence);

/** Where the text says what it wants: its last question, or else its first command, or else its start. */
export function indexOfRequest(sentences: string[]): number {
  const question = sentences.findLastIndex(isQuestion);
  return question >= 0 ? question : Math.max(0, sentences.findIndex(isCommand));
}

export function splitBySentence(text: string): string[] {
  const sentences = sentencesOf(text);
  return [...sentences.splice(indexOfRequest(sentences), 1), ...sentences];
}

const leadingCondition = /^(?:if|given that|assuming(?: that)?) (.+?),? (?:then )?(?:how|what)\b/is;
const trailingCondition = /\b(?:if|given that|assuming(?: that)?) (.+)\?/is;
const betweenClauses = /; |, (?:and|but|while) (?=(?:he|she|it|they|we|I|there|each|the|his|her) )/;

/** Also fit to be a key of a JSON schema, where some servers refuse what needs an escape. */
function asSentence(clause: string): string {
  const text = clause.replace(/["\\]/g, "'").replace(/[\s\p{Cc}]+/gu, " ");
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/[\p{L}\p{N}%]$/u, "$&.");
}

/** The clauses of a text that state facts. Of its question only a condition does; the rest is the intent. */
export function passagesOf(text: string): string[] {
  const sentences = sentencesOf(text);
  const request = indexOfRequest(sentences);
  const stating = sentences.flatMap((sentence, index) => {
    if (index !== request || !isQuestion(sentence)) return sentence;
    return (leadingCondition.exec(sentence) ?? trailingCondition.exec(sentence))?.[1] ?? [];
  });
  return [...new Set(stating.flatMap((sentence) => sentence.split(betweenClauses)).map(asSentence))];
}
