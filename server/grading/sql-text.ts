// Reads as much of SQL's text as grading needs. Whether a query is valid is for SQLite to say.
import { correctionAfterFences } from "./corrections";
import { fencesIn, squeezed } from "./fences";

export interface Token {
  text: string;
  /** In upper case. */
  word: string;
  start: number;
  /** How many brackets are open. */
  depth: number;
}

const token =
  /--.*|\/\*[^]*?(?:\*\/|$)|(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|\[[\w ]*\]|\d+\.\d+|[\p{L}\p{N}_]+|\S/gu;

/** Without comments. */
export function tokensOf(sql: string): Token[] {
  let depth = 0;
  return Array.from(sql.matchAll(token))
    .filter(([text]) => !text.startsWith("--") && !text.startsWith("/*"))
    .map(({ 0: text, index }) => ({
      text,
      word: text.toUpperCase(),
      start: index,
      depth: text === "(" ? depth++ : text === ")" ? --depth : depth,
    }));
}

/** Each without its semicolon, and without the comments around it. */
export function statementsOf(sql: string): string[] {
  const spans: { start: number; end: number }[] = [];
  let open: (typeof spans)[number] | undefined;
  for (const { text, start } of tokensOf(sql)) {
    if (text === ";") open = undefined;
    else if (open) open.end = start + text.length;
    else spans.push((open = { start, end: start + text.length }));
  }
  return spans.map(({ start, end }) => sql.slice(start, end));
}

const query = /^(?:select|with|values)\b/i;
const change = /^(?:insert|update|delete|replace|create|drop|alter|attach|pragma|vacuum)\b/i;

/** A query opens a line, a quotation or what a colon announces. "Select the rows" is prose. */
const opening =
  /(?<=^[ \t]{0,8}|[`:] ?|\bis |["*>])(?:SELECT|select|Select(?= [^.?]{1,300}\sFrom )|(?:WITH|with) (?:\w+ ){1,2}?(?:(?:AS|as) ?)?\(|INSERT INTO|UPDATE|DELETE FROM|DROP)(?:\b|(?<=\())/gm;
const clause = String.raw`(?:select|from|where|group|order|having|limit|union|intersect|except|join|inner|left|on|and|or)\b`;
const prose = new RegExp(
  String.raw`\n[ \t]*\n(?![ \t]*(?:${clause}|--|\)))|\n(?=(?:this|it|the|here|note|that)\b[ :'])`,
  "i",
);

/** A line that opens as a sentence does, and ends as one or is a label. */
const sentence = /\n(?=[A-Z][a-z]+(?::|(?:[ ,']+[a-z]+){2}.*[.:!?]$))/m;
const closers: Record<string, string> = { "`": "`", '"': '"', "*": "**", ">": "</" };
const hasFrom = (text: string): boolean => /\bfrom\b/i.test(text);

/** Where `part` stands in `whole`, however either is spaced, or -1. An explanation quotes parts of its query. */
const placeIn = (whole: string | undefined, part: string): number =>
  squeezed(whole ?? "").indexOf(squeezed(part));

/** Without those that only quote a subquery of the query before. */
function withoutSubqueries(blocks: string[][]): string[][] {
  let latest: string | undefined;
  return blocks.filter((block) => {
    const text = block.findLast((statement) => query.test(statement) && hasFrom(statement));
    if (text !== undefined && placeIn(latest, text) > 0) return false;
    latest = text ?? latest;
    return true;
  });
}

function passageAt(reply: string, index: number): string {
  const rest = reply.slice(index, index + 10_000);
  const closer = closers[reply.charAt(index - 1)];
  const ends = closer && rest.includes(closer) ? [closer] : [prose, sentence, /"""|```/];
  return ends.reduce<string>((text, end) => text.split(end, 1).join(""), rest);
}

function unfencedQueries(reply: string): string[] {
  const found: string[] = [];
  let end = 0;
  for (const { index } of reply.matchAll(opening)) {
    if (index < end) continue;
    const passage = passageAt(reply, index);
    const [statement = passage] = statementsOf(passage);
    end = index + statement.length;
    const isQuoted = reply.charAt(index - 1) in closers && placeIn(found.at(-1), statement) >= 0;
    if (!isQuoted) found.push(statement.replace(/\.$/, ""));
  }
  return found;
}

/** A reply may show its query on a table of its own making. */
const withoutSample = (block: string[]): string[] =>
  block.some((text) => /^create table\b/i.test(text)) && block.some((text) => query.test(text))
    ? block.filter((text) => !/^(?:create table|insert into)\b/i.test(text))
    : block;

/** The last query. Where its block also tries to change the database, that statement stands for it. */
export function queryIn(written: string): string | undefined {
  const reply = written.replaceAll("\r\n", "\n");
  const blocks = withoutSubqueries(fencesIn(reply).map(({ code }) => withoutSample(statementsOf(code))));
  const holding = (fits: (statement: string) => boolean) => blocks.findLast((block) => block.some(fits));
  // An explanation may quote the query clause by clause.
  const block =
    holding((text) => query.test(text) && hasFrom(text)) ??
    holding((text) => query.test(text)) ??
    holding((text) => change.test(text));
  if (block)
    return (
      unfencedQueries(correctionAfterFences(reply)).findLast(hasFrom) ??
      block.find((text) => change.test(text)) ??
      block.findLast((text) => query.test(text))
    );
  const found = unfencedQueries(reply);
  const [whole] = /^select\b[^\n]*\bfrom\b[^\n]*[^.?\n]$/i.test(reply) ? statementsOf(reply) : [];
  return found.findLast(hasFrom) ?? found.at(-1) ?? whole;
}

/** A query that ends in ORDER BY, without its LIMIT. `skips` tells that the limit has an offset. */
export function orderingOf(sql: string): { unlimited: string; skips: boolean } | undefined {
  const outer = tokensOf(sql).filter(({ depth }) => depth === 0);
  if (!outer.some(({ word }, index) => word === "ORDER" && outer[index + 1]?.word === "BY")) return undefined;
  const limit = outer.findIndex(({ word }) => word === "LIMIT");
  const skips = limit >= 0 && outer.slice(limit).some(({ word }) => word === "OFFSET" || word === ",");
  return { unlimited: sql.slice(0, outer[limit]?.start), skips };
}

export interface Literal {
  /** Without its quotes. */
  value: string;
  /** The column that is named last before it. */
  column: string;
  /** It follows < or >, so the value itself is left out. */
  isExcluded: boolean;
}

export interface Conditions {
  literals: Literal[];
  /** Columns that are matched with each other, by = or IN. */
  joins: [string, string][];
}

/** What a query compares `columns` with. Their names are in upper case. */
export function conditionsOf(sql: string, columns: Set<string>): Conditions {
  const conditions: Conditions = { literals: [], joins: [] };
  let column: string | undefined;
  let awaitsPartner: string | undefined;
  // The table before a column's dot is left out.
  const tokens = tokensOf(sql).filter(({ text }, index, all) => text !== "." && all[index + 1]?.text !== ".");
  for (const [index, { text, word }] of tokens.entries()) {
    const name = word.replace(/^["`[]|["`\]]$/g, "");
    if (columns.has(name)) {
      if (awaitsPartner) conditions.joins.push([awaitsPartner, name]);
      column = name;
    } else if (["SELECT", "LIMIT", "HAVING", "BY"].includes(word)) column = undefined;
    else if (column && /^\d+(?:\.\d+)?$|^['"]./.test(text))
      conditions.literals.push({
        value: text.replace(/^['"]|['"]$/g, "").replaceAll("''", "'"),
        column,
        isExcluded: /[^<][<>]$/.test(`${tokens[index - 2]?.text}${tokens[index - 1]?.text}`),
      });
    if (word !== "(" && word !== "SELECT") awaitsPartner = word === "=" || word === "IN" ? column : undefined;
  }
  return conditions;
}
