// One streamed reply at a time on SmolLM2-360M, against transformers' own `generate`.
import { sum } from "simple-statistics";
import { connect, parseModel } from "../../server/backends/connect";
import { freeIdleEngine } from "../../server/backends/embedded/backend";
import { downloadModel } from "../../server/backends/embedded/download";
import { user } from "../../server/conversation/messages";
import { DEFAULT_MODEL, settingsSchema } from "../../server/runs/format";
import { runPeer } from "./peers/python";
import { timed } from "./timing";

/** The first only warms each side up. */
const PROMPTS = [
  "Say hello.",
  "Explain to a child why the sky is blue.",
  "Write a Python function that merges two sorted lists.",
  "A baker sells 14 loaves a day at $3 each. How much does she take in two weeks? Show your steps.",
  "Write a short story about a lighthouse keeper.",
];

export default async function stream(folder: string) {
  const { temperature, topK, topP, think } = settingsSchema.parse({});
  const sampling = { temperature, topK, topP, think, maxTokens: 128 };
  const requests = PROMPTS.map((prompt, seed) => ({ messages: [user(prompt)], sampling, seed }));

  const ours = [];
  const engine = await connect(DEFAULT_MODEL, {});
  for (const request of requests) {
    const [seconds, reply] = await timed(() => engine.generate(request, { onText: () => undefined }));
    ours.push({ seconds, tokens: reply.replyTokens });
  }
  engine.close();
  freeIdleEngine();

  const model = await downloadModel(parseModel(DEFAULT_MODEL).name, {});
  const theirs = await runPeer("generate.py", { folder: model.folder, requests }, folder);
  const [fast, plain] = [ours, theirs].map(
    ([, ...replies]) => sum(replies.map(({ tokens }) => tokens)) / sum(replies.map(({ seconds }) => seconds)),
  );
  return [
    {
      "tokens a second": Number(fast.toFixed(1)),
      "generate's": Number(plain.toFixed(1)),
      ratio: Number((fast / plain).toFixed(2)),
      target: 1.5,
    },
  ];
}
