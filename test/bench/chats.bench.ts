// Importing a 500 MB export, and the worker's share of opening a long list and a long chat.
import { createReadStream, createWriteStream, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ZipWriter } from "@zip.js/zip.js";
import { editAnnotations, readAnnotated } from "../../server/annotations/edit";
import { assistant, user } from "../../server/conversation/messages";
import { asLines } from "../../server/jsonl";
import { Random } from "../../server/random";
import { listChats } from "../../server/transcripts/list";
import { unlost } from "../support/cli";
import { timed } from "./timing";

const EXPORT_BYTES = 500e6;

const random = new Random("chats");
const words = Array.from({ length: 5000 }, () => random.integer(1, 36 ** random.integer(1, 6)).toString(36));
const prose = Array.from(
  { length: 200_000 },
  (_, index) => random.pick(words) + (index % 40 ? " " : '’s "it".\n'),
).join("");

/** Questions of 200 characters and replies of 1,200. */
const messagesOf = (turns: number) =>
  Array.from({ length: 2 * turns }, (_, index) => {
    const start = random.integer(0, prose.length - 1200);
    const [role, length] = index % 2 ? ["assistant", 1200] : ["user", 200];
    return { role: role as string, content: prose.slice(start, start + (length as number)) };
  });

function chatGptChat(id: number) {
  const nodes = messagesOf(random.integer(1, 12)).map(({ role, content }, index) => ({
    id: `${id}-${index}`,
    parent: index ? `${id}-${index - 1}` : null,
    children: [`${id}-${index + 1}`],
    message: {
      author: { role, name: null, metadata: {} },
      create_time: 1.75e9 + index,
      content: { content_type: "text", parts: [content] },
      status: "finished_successfully",
      metadata: { model_slug: "gpt-4o", citations: [], finish_details: { type: "stop" } },
      recipient: "all",
    },
  }));
  const mapping = Object.fromEntries(nodes.map((node) => [node.id, node]));
  return { id: `chat-${id}`, title: `Chat ${id}`, mapping, current_node: nodes.at(-1)?.id };
}

/** One line, as ChatGPT writes it. */
function* chatGptExport() {
  for (let id = 0, bytes = 0; bytes < EXPORT_BYTES; id++) {
    const chunk = Buffer.from((id ? "," : "[") + JSON.stringify(chatGptChat(id)));
    bytes += chunk.length;
    yield chunk;
  }
  yield "]";
}

/** Memory follows the number of chats, so the shortest are the hardest. */
function* shortChats() {
  for (let id = 0, bytes = 0; bytes < EXPORT_BYTES; id += 1000) {
    const chats = Array.from({ length: 1000 }, (_, index) => ({
      messages: [user(`Question ${id + index}. ${"word ".repeat(12)}`), assistant("word ".repeat(16))],
    }));
    const lines = asLines(chats);
    bytes += lines.length;
    yield lines;
  }
}

const reportUsage = "process.on('exit',()=>console.error('usage',JSON.stringify(process.resourceUsage())))";

async function importing(what: string, input: string, out: string) {
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(reportUsage)}` };
  const [seconds, { json, stderr }] = await timed(() => unlost(["import", input, "--out", out], env));
  if (json.skipped?.length !== 0) throw new Error(stderr);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.split("usage ")[1]);
  return {
    what,
    MB: Math.round(statSync(input).size / 1e6),
    chats: json.chats,
    seconds,
    "CPU seconds": Math.round((userCPUTime + systemCPUTime) / 1e4) / 100,
    "peak MB": Math.round((maxRSS * 1024) / 1e6),
  };
}

async function imports(folder: string) {
  const [json, zip, out] = ["conversations.json", "export.zip", "all.chats.jsonl"].map((name) =>
    join(folder, name),
  );
  await pipeline(chatGptExport, createWriteStream(json));
  const archive = new ZipWriter(Writable.toWeb(createWriteStream(zip)), { useWebWorkers: false });
  await archive.add("conversations.json", Readable.toWeb(createReadStream(json)) as ReadableStream);
  await archive.close();
  const rows = [
    await importing("import an export", json, out),
    await importing("import it again", json, out),
  ];
  await rm(out);
  rows.push(await importing("import it from a zip", zip, out));
  await rm(out);
  await pipeline(shortChats, createWriteStream(json));
  return [...rows, await importing("import chats of one short exchange", json, out)];
}

async function opening(folder: string) {
  const file = join(folder, "many.chats.jsonl");
  const chats = Array.from({ length: 10_000 }, (_, id) => ({
    id: `${id}`,
    messages: messagesOf(id ? 5 : 500),
  }));
  writeFileSync(file, asLines(chats.splice(0)));
  const rows = [];
  for (const [what, work] of Object.entries({
    "open the list": () => listChats(file),
    "open a chat of 500 turns": () => readAnnotated({ file, id: "0" }),
    "label it": () => editAnnotations({ file, id: "0" }, { type: "add", label: "bloat" }),
    "filter the list": () => listChats(file, { filter: { unlabelled: true }, limit: 100 }),
    "search all text": () => listChats(file, { filter: { search: words[7] }, limit: 100 }),
  })) {
    const before = process.cpuUsage();
    const [seconds] = await timed(async () => JSON.stringify(await work()));
    const cpu = process.cpuUsage(before);
    const MB = Math.round(statSync(file).size / 1e6);
    rows.push({
      what,
      MB,
      chats: 10_000,
      seconds,
      "CPU seconds": Math.round((cpu.user + cpu.system) / 1e4) / 100,
    });
  }
  return rows;
}

export default async function chats(folder: string) {
  return [...(await imports(folder)), ...(await opening(folder))];
}
