// What stands beside a reply: the same turn regenerated, edited or replayed.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ReplyFacts } from "../../server/protocol";
import { Message } from "../conversation/Message";
import type { ChatProps } from "./ChatPane";
import type { Inspection, OtherReply, Replay } from "./state/inspection";
import { Changes, GradeOf } from "./Turn";
import { WorkStatus } from "./WorkStatus";

type Props = ChatProps & { reply: ReplyFacts };

export const hasBeside = ({ regenerations, editing, replay }: Inspection, turn: number): boolean =>
  regenerations.has(turn) || editing === turn || replay?.turn === turn || replay?.replies.has(turn) === true;

export function Beside(props: Props) {
  const { desk, inspection, reply } = props;
  const { turn } = reply;
  const { replay, editing } = inspection;
  const regeneration = inspection.regenerations.get(turn);
  const replayed = replay && turn > replay.turn && replay.replies.get(turn);
  const { markdown } = desk.layout;
  return (
    <div class="beside">
      {regeneration && (
        <Other
          label="Without history"
          reply={regeneration.reply}
          markdown={markdown}
          writing={regeneration.work.working}
          body={regeneration.reply.text || regeneration.work.state === "done" ? undefined : ""}
          actions={
            <>
              {regeneration.work.state === "done" && (
                <button class="bare" title="Another sample (r)" onClick={() => inspection.regenerate(turn)}>
                  Again
                </button>
              )}
              <CloseButton onClick={() => inspection.closeRegeneration(turn)} />
            </>
          }
        >
          <WorkStatus work={regeneration.work} doing="Writing" />
        </Other>
      )}
      {editing === turn && <Editor {...props} />}
      {editing !== turn && replay?.turn === turn && <Edited {...props} replay={replay} />}
      {replayed && (
        <Other
          label="Replayed"
          reply={replayed}
          markdown={markdown}
          writing={replay.work.working && !replayed.notes}
        />
      )}
    </div>
  );
}

const CloseButton = ({ onClick }: { onClick: () => void }) => (
  <button class="bare" aria-label="Close" title="Close" onClick={onClick}>
    ✕
  </button>
);

interface OtherProps {
  label: string;
  reply: OtherReply;
  markdown: boolean;
  writing?: boolean;
  /** Shown where there is no reply to show. */
  body?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

function Other({ label, reply, markdown, writing, body, actions, children }: OtherProps) {
  const [compared, setCompared] = useState(false);
  const { text, reasoning, changes, cut, notes } = reply;
  return (
    <Message
      speaker="assistant"
      label={label}
      text={text}
      body={compared && changes ? <Changes changes={changes} /> : body}
      reasoning={reasoning}
      markdown={markdown}
      writing={writing}
      heading={
        <span class="reply-actions">
          {changes && (
            <button
              class="bare"
              aria-pressed={compared}
              title="Compare with the original"
              onClick={() => setCompared(!compared)}
            >
              Changes
            </button>
          )}
          {actions}
        </span>
      }
    >
      {cut && <p class="cut">Cut off at the token limit</p>}
      <GradeOf graded={reply} />
      {notes?.map((note) => (
        <p key={note} class="remark">
          {note}
        </p>
      ))}
      {children}
    </Message>
  );
}

function Edited({ desk, inspection, replay }: Props & { replay: Replay }) {
  const { turn, text, replies, work } = replay;
  return (
    <Other
      label={text === null ? "Deleted" : "Edited"}
      reply={replies.get(turn) ?? { text: text ?? "" }}
      body={
        text === null ? (
          <em class="muted">The model goes on as if it had never written this reply.</em>
        ) : undefined
      }
      markdown={desk.layout.markdown}
      actions={<CloseButton onClick={() => inspection.closeReplay()} />}
    >
      <WorkStatus work={work} doing="Replaying the later turns" />
    </Other>
  );
}

function Editor({ inspection, reply: { turn, message } }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const { replay, opened } = inspection;
  const replayEdit = () => inspection.replayFrom(turn, field.current?.value ?? "");
  return (
    <div
      class="message editing"
      onKeyDown={({ key, ctrlKey, metaKey }) => {
        if (key === "Escape") inspection.edit(undefined);
        if (key === "Enter" && (ctrlKey || metaKey)) replayEdit();
      }}
    >
      <textarea
        ref={field}
        aria-label={`Reply ${turn}, edited`}
        defaultValue={(replay?.turn === turn ? replay.text : null) ?? opened.chat.messages[message]?.content}
      />
      <div class="line wraps">
        <button class="primary" onClick={replayEdit}>
          Replay from Here
        </button>
        <button onClick={() => inspection.replayFrom(turn, null)}>Delete and Replay</button>
        <button class="bare" onClick={() => inspection.edit(undefined)}>
          Cancel
        </button>
      </div>
      <p class="remark">The chat itself stays as it is.</p>
    </div>
  );
}
