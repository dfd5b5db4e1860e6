import type { Turn } from "../../server/protocol";
import { GradeLine, markOf } from "./Grade";
import { Message } from "./Message";

export type ShownTurn = Pick<Turn, "user" | "reply"> & Partial<Turn>;

interface Props {
  turns: ShownTurn[];
  markdown: boolean;
  /** The last reply is still being written. */
  writing: boolean;
}

export function Conversation({ turns, markdown, writing }: Props) {
  const numbered = (label: string, index: number) =>
    turns.length > 1 ? `${label} · turn ${index + 1}` : label;
  return (
    <ol class="conversation">
      {turns.map(({ user, reply, reasoning, grade, cut }, index) => (
        <li key={index}>
          <Message speaker="user" label={numbered("User", index)} text={user} />
          <Message
            speaker="assistant"
            label="Model"
            text={reply}
            reasoning={reasoning}
            markdown={markdown}
            writing={writing && index === turns.length - 1}
          >
            {cut && <p class="cut">Cut off at the token limit</p>}
            {grade && <GradeLine mark={markOf(grade)} reason={grade.reason} />}
          </Message>
        </li>
      ))}
    </ol>
  );
}
