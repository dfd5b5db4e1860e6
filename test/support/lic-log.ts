import { randomUUID } from "node:crypto";

/** One conversation in the benchmark's log format. A reply that ends in a question mark is no attempt. */
export function logLine({
  id = "one",
  kind = "math",
  type = "sharded",
  model = "some-model",
  replies = ["7"],
  score = 0,
}) {
  const log = (content: object) => ({ role: "log", content });
  const trace = replies.flatMap((reply, turn) => {
    const asks = reply.endsWith("?");
    return [
      { role: "user", content: "Here is more." },
      { role: "assistant", content: reply },
      log({
        type: "system-verification",
        response: { response_type: asks ? "clarification" : "answer_attempt" },
      }),
      ...(asks
        ? []
        : [
            log({
              type: "answer-evaluation",
              exact_answer: reply,
              is_correct: turn === replies.length - 1 && score === 1,
            }),
          ]),
    ];
  });
  return {
    conv_id: randomUUID(),
    conv_type: type,
    task: kind,
    task_id: String(id),
    assistant_model: model,
    is_correct: null,
    score,
    trace,
  };
}
