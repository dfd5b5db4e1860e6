import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type {
  Annotation,
  Change,
  ChatMessage,
  Graded,
  ReplyEffect,
  ReplyFacts,
  ReplyHeat,
} from "../../server/protocol";
import { GradeLine, markOf } from "../conversation/Grade";
import { Message } from "../conversation/Message";
import { Annotations } from "./Annotations";
import { Effect } from "./BlamePanel";
import type { ChatProps } from "./ChatPane";
import { HeatFigures, HeatText } from "./HeatPanel";

interface Props extends ChatProps {
  index: number;
  message: ChatMessage;
  reply: ReplyFacts | undefined;
  marked: boolean;
  markdown: boolean;
  annotations: Annotation[] | undefined;
  changes: Change[] | undefined;
  effect: ReplyEffect | undefined;
  heat: ReplyHeat | undefined;
  culprit: boolean;
  regenerated: boolean;
  /** The traced span came from here. */
  source: boolean;
  beside: ComponentChildren;
  below: ComponentChildren;
}

const speakers = { system: "System", user: "User", assistant: "Model", tool: "Tool result" };

/** A chat may have thousands, so one is drawn again only when a prop changes. All that it shows must be a prop. */
export const Turn = (props: Props) => useMemo(() => <Drawn {...props} />, Object.values(props));

function Drawn(props: Props) {
  const { desk, index, message, reply, annotations, changes, effect, heat, culprit, source } = props;
  const { role, content, reasoning, name, tool_calls: calls } = message;
  const label = reply ? `Reply ${reply.turn}` : `${speakers[role]}${name ? `: ${name}` : ""}`;
  let body: ComponentChildren;
  if (changes) body = <Changes changes={changes} />;
  else if (heat) body = <HeatText text={content} heat={heat} />;
  else if (calls && !content) body = "";
  return (
    <li
      id={`message-${index}`}
      class={`turn ${role}${culprit ? " culprit" : ""}`}
      data-message={index}
      aria-current={props.marked}
    >
      <div class="pair">
        <div class="original">
          <Message
            speaker={role}
            label={label}
            text={content}
            body={body}
            reasoning={reasoning}
            markdown={props.markdown && role === "assistant"}
            heading={
              <>
                {culprit && <span class="flag">Where it went wrong</span>}
                {source && <span class="flag">The span came from here</span>}
                {reply && <ReplyActions {...props} reply={reply} />}
              </>
            }
          >
            {calls?.map(({ function: call }, place) => (
              <div key={place} class="tool-call code plain" tabIndex={0}>
                <strong>{call.name}</strong> {call.arguments}
              </div>
            ))}
            {message.cut && <p class="cut">Cut off at the token limit</p>}
            {reply && <ReplyGrade {...props} reply={reply} />}
          </Message>
        </div>
        {props.beside}
        {props.below}
        <Annotations desk={desk} annotations={annotations} />
      </div>
      {(effect ?? heat) && (
        <div class="margin">
          {effect && <Effect effect={effect} />}
          {heat && heat.tokens.length > 0 && <HeatFigures desk={desk} text={content} heat={heat} />}
        </div>
      )}
    </li>
  );
}

function ReplyActions(props: Props & { reply: ReplyFacts }) {
  const { desk, inspection, reply, annotations, changes, regenerated } = props;
  const { turn, grade } = reply;
  const overruling =
    overruledScore(annotations) === undefined
      ? grade && `Mark ${grade.score < 1 ? "right" : "wrong"}`
      : "Restore grade";
  return (
    <span class="reply-actions">
      {overruling && (
        <button
          class="bare"
          title="Overrule the grade. Reports follow (g)"
          onClick={() => desk.act(() => desk.overrule(reply))}
        >
          {overruling}
        </button>
      )}
      {turn > 1 && (
        <button
          class="bare"
          aria-pressed={!!changes}
          title={`Compare with reply ${turn - 1} (c)`}
          onClick={() => desk.act(() => inspection.toggleChanges(turn))}
        >
          Changes
        </button>
      )}
      {inspection.canReplay(reply) && (
        <button
          class="bare"
          title="Edit or delete this reply, and replay from there (e)"
          onClick={() => inspection.edit(turn)}
        >
          Edit
        </button>
      )}
      {!regenerated && (
        <button
          class="bare"
          title="Write it again with the earlier replies deleted (r)"
          onClick={() => inspection.regenerate(turn)}
        >
          Regenerate without history
        </button>
      )}
    </span>
  );
}

const overruledScore = (annotations: Annotation[] = []) =>
  annotations.find(({ score }) => score !== undefined)?.score;

function ReplyGrade({ reply, annotations }: Props & { reply: ReplyFacts }) {
  const score = overruledScore(annotations);
  if (score === undefined) return <GradeOf graded={reply} />;
  const reason = reply.grade ? `Overruled. The check said: ${reply.grade.reason}` : "Graded by a person.";
  return <GradeLine mark={markOf({ score })} reason={reason} />;
}

export function GradeOf({ graded: { grade, gradeError } }: { graded: Graded }) {
  if (gradeError)
    return <GradeLine mark={{ kind: "error", symbol: "!", word: "Not graded" }} reason={gradeError} />;
  return grade && <GradeLine mark={markOf(grade)} reason={grade.reason} />;
}

export function Changes({ changes }: { changes: Change[] }) {
  return changes.map(({ kind, text }, index) => {
    if (kind === "same") return text;
    return kind === "added" ? <ins key={index}>{text}</ins> : <del key={index}>{text}</del>;
  });
}
