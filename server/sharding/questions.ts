// Finds the questions of a file, and their answers.
import { parse } from "node:path";
import { Failure } from "../failure";
import type { Expect } from "../grading/expect";
import { excerpt, quote } from "../grading/verdict";
import type { QuestionColumns, QuestionSurvey, ShardedFile } from "../protocol";
import { checkFor, type Decimal, decimalOf } from "./answers";
import { assertShardable } from "./shard";
import { readTable, type Table } from "./table";

export interface Question {
  id: string;
  /** The file and the line. */
  where: string;
  prompt: string;
  expect?: Expect;
}

export interface Questions {
  columns: { question: string; answer?: string };
  questions: Question[];
  skipped: ShardedFile["skipped"];
}

const MOST_COLUMNS_SHOWN = 50;

/** The likeliest first. */
const usualNames = {
  question: "question prompt problem questiontext query instruction input text".split(" "),
  answer: "finalanswer answer correctanswer expectedanswer expected gold target solution output".split(" "),
  id: ["id", "taskid", "questionid"],
};

/** "Final answer" is final_answer, and "Questions" is question. */
const plain = (name: string): string => name.replace(/[^\p{L}\p{N}]|s$/giu, "").toLowerCase();

function columnFor(role: keyof typeof usualNames, columns: string[], told?: string): string | undefined {
  if (told !== undefined && columns.includes(told)) return told;
  return (told === undefined ? usualNames[role] : [plain(told)])
    .map((name) => columns.find((column) => plain(column) === name))
    .find((column) => column !== undefined);
}

const open = (path: string, question?: string): Promise<Table> =>
  readTable(path, (name) => columnFor("question", [name], question) !== undefined);

const cellsOf = ({ rows }: Table, column: string): unknown[] =>
  rows.map((row) => ("cells" in row ? row.cells.get(column) : undefined));

function assertFilled(path: string, { rows }: Table): void {
  const [first] = rows;
  if (!first) throw new Failure(`${path} has no questions. It needs a header and rows, or JSON objects.`);
  if ("fault" in first && rows.every((row) => "fault" in row))
    throw new Failure(`${path}:${first.line}: ${first.fault}`);
}

export async function surveyQuestions(path: string): Promise<QuestionSurvey> {
  const table = await open(path);
  assertFilled(path, table);
  const example = (name: string) => {
    const value = cellsOf(table, name).find(Boolean) ?? "";
    return excerpt(typeof value === "string" ? value : JSON.stringify(value));
  };
  return {
    columns: table.columns.slice(0, MOST_COLUMNS_SHOWN).map((name) => ({ name, example: example(name) })),
    rows: table.rows.length,
    question: columnFor("question", table.columns),
    answer: columnFor("answer", table.columns),
  };
}

function chooseColumns(path: string, { columns }: Table, told: QuestionColumns): Questions["columns"] {
  const missing = (role: string, name?: string) =>
    new Failure(
      `${path} has no column ${name === undefined ? `of ${role}s` : quote(name)}. Its columns are ` +
        `${columns.slice(0, MOST_COLUMNS_SHOWN).map(quote).join(", ")}. Name one with --${role}, or add a header.`,
    );
  const question = columnFor("question", columns, told.question);
  if (question === undefined) throw missing("question", told.question);
  const others = columns.filter((column) => column !== question);
  const answer = told.answer === null ? undefined : columnFor("answer", others, told.answer);
  if (answer === undefined && typeof told.answer === "string") throw missing("answer", told.answer);
  const twice = [question, answer].find((name) => columns.filter((column) => column === name).length > 1);
  if (twice !== undefined) throw new Failure(`${path} has two columns named ${quote(twice)}. Rename one.`);
  return { question, answer };
}

/** Spreadsheets separate with semicolons or tabs where the comma may be the decimal mark. */
function decimalIn(table: Table, answer: string | undefined): Decimal {
  const shown = answer === undefined ? undefined : decimalOf(cellsOf(table, answer));
  return shown ?? ((table.delimiter ?? ",") === "," ? "point" : "unknown");
}

function promptOf(cell: unknown): string {
  if (typeof cell !== "string" || !cell.trim()) throw new Failure("It has no question as a text.");
  // Such as the "Total" under a table.
  if (/^[\w#.:/-]+$/.test(cell.trim())) throw new Failure(`${quote(cell)} is one word, and no question.`);
  assertShardable(cell);
  return cell.trim();
}

/** A row that cannot be read is skipped, with the reason, and costs no other. */
export async function readQuestions(path: string, told: QuestionColumns = {}): Promise<Questions> {
  const table = await open(path, told.question);
  assertFilled(path, table);
  const columns = chooseColumns(path, table, told);
  const decimal = told.decimal ?? decimalIn(table, columns.answer);
  const idColumn = columnFor("id", table.columns);
  const found: Questions = { columns, questions: [], skipped: [] };

  for (const [index, row] of table.rows.entries()) {
    const where = `${path}:${row.line}`;
    try {
      if ("fault" in row) throw new Failure(row.fault);
      const cell = (column?: string) => (column === undefined ? undefined : row.cells.get(column));
      const id = cell(idColumn);
      const isId = typeof id === "string" ? id.trim() !== "" : Number.isSafeInteger(id);
      found.questions.push({
        id: isId ? String(id) : `${parse(path).name}-${index + 1}`,
        where,
        prompt: promptOf(cell(columns.question)),
        expect: checkFor(cell(columns.answer), decimal),
      });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      found.skipped.push({ where, reason: error.message });
    }
  }
  return found;
}
