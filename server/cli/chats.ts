import { exportAnnotations } from "../annotations/export";
import { printable, table } from "../documents/text";
import type { ChatRow, Imported, Skipped } from "../protocol";
import { describeSkipped, importChats, NothingImported } from "../transcripts/import";
import { listChats } from "../transcripts/list";
import { plural } from "../units";
import { COULD_NOT_RUN, count, interruption, type Print, PROBLEMS_FOUND, type Program } from "./command";
import { ProgressDisplay } from "./progress";

const SHOWN_SKIPS = 20;
/** A quicker import is over before a bar could be read. */
const QUIET_MS = 1000;

function skipLines(skipped: Skipped[]): string[] {
  const more = skipped.length - SHOWN_SKIPS;
  const lines = skipped.slice(0, SHOWN_SKIPS).map((skip) => printable(`Skipped ${describeSkipped(skip)}`));
  return more > 0 ? [...lines, `And ${plural(more, "other")}, which --json lists.`] : lines;
}

function importText(out: string, { chats, added, updated, skipped, otherFiles }: Imported): string {
  const parts = Object.entries({ new: added, grown: updated, "already there": chats - added - updated })
    .filter(([, amount]) => amount > 0)
    .map(([name, amount]) => `${amount.toLocaleString("en")} ${name}`);
  return [
    ...skipLines(skipped),
    ...(otherFiles.length > 0 ? [`Passed over ${plural(otherFiles.length, "file")} with no chats.`] : []),
    `Imported ${plural(chats, "chat")} into ${out}${added < chats ? `: ${parts.join(", ")}` : ""}`,
  ].join("\n");
}

const rowText = ({ id, title, labels }: ChatRow): string =>
  printable([id, title, ...labels.map((label) => `[${label}]`)].join("  "));

export function addChatCommands(program: Program, print: Print): void {
  program
    .command("import")
    .description("merge chat exports and logs into a chats file")
    .argument("<files...>", "files, folders or zips; their format is told from their content")
    .requiredOption("--out <chats>", "the file to write or add to, such as .unlost/chats/mine.chats.jsonl")
    .action(async (files, { out }) => {
      const [display, started] = [new ProgressDisplay(), Date.now()];
      try {
        const imported = await importChats(files, out, {
          signal: interruption(),
          onProgress({ chats, fraction }) {
            if (Date.now() - started > QUIET_MS) display.show("Importing", fraction, plural(chats, "chat"));
          },
        }).finally(() => display.close());
        const { chats, added, updated, skipped, otherFiles } = imported;
        print({
          value: { chats, added, updated, skipped, otherFiles },
          text: importText(out, imported),
          status: skipped.length > 0 ? PROBLEMS_FOUND : 0,
        });
      } catch (error) {
        if (!(error instanceof NothingImported)) throw error;
        const { message, skipped } = error;
        console.error([...skipLines(skipped), "No chat was imported."].join("\n"));
        print({ value: { chats: 0, skipped, error: message }, text: "", status: COULD_NOT_RUN });
      }
    });

  program
    .command("chats")
    .description("list chats with their ids")
    .argument("<chats>", "a chats file, or a run's folder")
    .option("--search <words>", "only those that hold all of these words")
    .option("--label <label>", "only those with this label")
    .option("--failed", "only those that score below 1")
    .option("--limit <n>", "how many to list", count, 50)
    .action(async (path, { limit, ...filter }) => {
      const { rows, matching, total, skipped } = await listChats(path, { filter, limit });
      const shown = rows.length < matching ? `The first ${rows.length} of ` : "";
      const summary = shown + plural(matching, "chat") + (matching < total ? `, out of ${total}` : "");
      print({
        value: { chats: rows.map((row) => ({ ...row, ref: undefined })), matching, total, skipped },
        text: [...rows.map(rowText), ...skipLines(skipped), summary].join("\n"),
        status: skipped.length > 0 ? PROBLEMS_FOUND : 0,
      });
    });

  program
    .command("annotations")
    .description("count annotations by label, and export them")
    .argument("<chats>", "a chats file, or a run's folder")
    .option("--csv <file>", "export them for a spreadsheet")
    .option("--jsonl <file>", "export them as lines of JSON")
    .option("--text", "add the chats' titles and the annotated text to the export")
    .action(async (path, { text = false, ...files }) => {
      const { total, unlabelled, labels, skipped } = await listChats(path, { limit: 0 });
      const lines = [];
      for (const format of ["csv", "jsonl"] as const) {
        const out = files[format];
        if (out === undefined) continue;
        const { annotations } = await exportAnnotations({ path, out, format, text });
        lines.push(`Wrote ${plural(annotations, "annotation")} to ${out}`);
      }
      const counts = labels.map(({ label, chats, suggested }) => [
        printable(label),
        `${chats}`,
        `${suggested}`,
      ]);
      print({
        value: { chats: total, unlabelled, labels, skipped },
        text: [
          table([["Label", "Chats", "Suggested"], ...counts]),
          `${unlabelled.toLocaleString("en")} of ${plural(total, "chat")} unlabelled`,
          ...skipLines(skipped),
          ...lines,
        ].join("\n"),
        status: skipped.length > 0 ? PROBLEMS_FOUND : 0,
      });
    });
}
