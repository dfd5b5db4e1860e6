import { answer, type Handler, startMock } from "./mock-server";

const REPOSITORY = "datasets/microsoft/lost_in_conversation";

/** A stand-in for Hugging Face that holds the benchmark under `name`, and answers ranges as the hub does. */
export function benchmarkRoutes(
  text: string,
  name = "lost_in_conversation.json",
  send = (response, body) => response.end(body),
) {
  const bytes = Buffer.from(text);
  const file: Handler = (response, { headers }) => {
    if (headers.range !== "bytes=0-0")
      return send(response.writeHead(200, { "content-length": bytes.length }), bytes);
    response
      .writeHead(206, { "content-range": `bytes 0-0/${bytes.length}`, etag: '"1"' })
      .end(bytes.subarray(0, 1));
  };
  return {
    [`/${REPOSITORY}/resolve/main/lost_in_conversation.json`]: answer({}, 404, {
      "x-error-code": "EntryNotFound",
    }),
    [`/${REPOSITORY}/resolve/main/${name}`]: file,
    [`/api/${REPOSITORY}/tree/main`]: answer([
      { type: "file", path: "dataset_infos.json", size: 2 },
      { type: "file", path: name, size: bytes.length },
    ]),
  };
}

export const startHub = (...file: Parameters<typeof benchmarkRoutes>) => startMock(benchmarkRoutes(...file));

export const benchmarkRecords = [
  {
    task_id: "m",
    task: "math",
    question: "What is 2 + 5?",
    answer: "#### 7",
    shards: [
      { shard_id: 1, shard: "Add 2." },
      { shard_id: 2, shard: "And 5." },
    ],
  },
  {
    task_id: "d",
    task: "database",
    fully_specified_question: "Count the pets.",
    reference_sql: "SELECT count(*) FROM pets",
    db_id: "pets",
    schema_sql: "CREATE TABLE pets (id INT)",
    shards: [
      { shard_id: 1, shard: "Count them." },
      { shard_id: 2, shard: "The pets." },
    ],
  },
];
