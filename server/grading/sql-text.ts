// Reads as much of SQL's text as grading needs. Whether a query is valid is for SQLite to say.
import { fencesIn } from "./fences";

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
  /(?<=^[ \t]{0,8}|[`:] ?|\bis )(?:SELECT|select|(?:WITH|with) (?:\w+ ){1,2}?(?:(?:AS|as) ?)?\(|INSERT INTO|UPDATE|DELETE FROM|DROP)(?:\b|(?<=\())/gm;
const clause = String.raw`(?:select|from|where|group|order|having|limit|union|intersect|except|join|inner|left|on|and|or)\b`;
const prose = new RegExp(
  String.raw`\n[ \t]*\n(?![ \t]*(?:${clause}|--|\)))|\n(?=(?:this|it|the|here|note|that)\b[ :'])`,
  "i",
);

function unfencedQueries(reply: string): string[] {
  const found: string[] = [];
  let end = 0;
  for (const { index } of reply.matchAll(opening)) {
    if (index < end) continue;
    const rest = reply.slice(index, index + 10_000);
    const [passage = ""] = rest.split(reply[index - 1] === "`" ? "`" : prose, 1);
    const [statement = passage] = statementsOf(passage);
    end = index + statement.length;
    found.push(statement.replace(/\.$/, ""));
  }
  return found;
}

/** The last query. Where its block also tries to change the database, that statement stands for it. */
export function queryIn(reply: string): string | undefined {
  const blocks = fencesIn(reply).map(({ code }) => statementsOf(code));
  const holding = (kind: RegExp) =>
    blocks.findLast((block) => block.some((statement) => kind.test(statement)));
  const block = holding(query) ?? holding(change);
  if (block) return block.find((text) => change.test(text)) ?? block.findLast((text) => query.test(text));
  const found = unfencedQueries(reply.replaceAll("\r\n", "\n"));
  const [whole] = /^select\b[^\n]*\bfrom\b[^\n]*[^.?\n]$/i.test(reply) ? statementsOf(reply) : [];
  return found.findLast((text) => /\bfrom\b/i.test(text)) ?? found.at(-1) ?? whole;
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
  for (const { text, word } of tokens) {
    const name = word.replace(/^["`[]|["`\]]$/g, "");
    if (columns.has(name)) {
      if (awaitsPartner) conditions.joins.push([awaitsPartner, name]);
      column = name;
    } else if (["SELECT", "LIMIT", "HAVING", "BY"].includes(word)) column = undefined;
    else if (column && /^\d+(?:\.\d+)?$|^['"]./.test(text))
      conditions.literals.push({ value: text.replace(/^['"]|['"]$/g, "").replaceAll("''", "'"), column });
    if (word !== "(" && word !== "SELECT") awaitsPartner = word === "=" || word === "IN" ? column : undefined;
  }
  return conditions;
}
