import { useState } from "preact/hooks";
import type { DraftTurn, TaskDraft } from "../../server/protocol";
import { plural } from "../../server/units";
import { CheckSummary } from "./CheckForm";
import type { Desk } from "./state/desk";
import { ask, redraw } from "./state/link";
import type { Review } from "./state/review";
import { WorkStatus } from "./WorkStatus";

const PAGE = 20;

const needsReading = ({ turns }: TaskDraft) => turns.some(({ state }) => state !== "kept");

/** Nothing is written until the user has seen what a model rewrote. */
export function TaskReview({ desk, review }: { desk: Desk; review: Review }) {
  const [shown, setShown] = useState(PAGE);
  const { chats, drafts, kept, work } = review;
  const toRead = drafts.filter(needsReading);
  const ordered = [...toRead, ...drafts.filter((draft) => !needsReading(draft))];
  const close = () => desk.makeTasks([]);
  const add = async () => (await ask("inspector/addTasks", { drafts: kept })) && close();
  return (
    <>
      <header class="chat-heading">
        <div class="line">
          <h1>Make tasks from {plural(chats.length, "chat")}</h1>
          <button
            class="primary"
            disabled={work.working || kept.length === 0}
            onClick={() => void desk.attempt(add)}
          >
            Add {plural(kept.length, "Task")}…
          </button>
          <button onClick={close}>Cancel</button>
        </div>
        <p class="muted">
          A task keeps the user's turns and drops the replies, so each turn must stand alone.
          {toRead.length > 0 &&
            ` Read the marked turns of ${plural(toRead.length, "task")}: they leaned on a reply.`}
        </p>
      </header>
      <div class="transcript review">
        <WorkStatus work={work} doing="Rewriting the turns that lean on a reply" />
        {!work.working &&
          ordered.slice(0, shown).map((draft, index) => <Draft key={index} draft={draft} review={review} />)}
        {!work.working && drafts.length > shown && (
          <button onClick={() => setShown(2 * shown)}>Show More of the {drafts.length}</button>
        )}
      </div>
    </>
  );
}

function Draft({ draft, review: { leftOut } }: { draft: TaskDraft; review: Review }) {
  function toggle() {
    if (!leftOut.delete(draft)) leftOut.add(draft);
    redraw();
  }
  return (
    <section class="finding" aria-label={draft.id}>
      <div class="line">
        <input type="checkbox" aria-label="Add this task" checked={!leftOut.has(draft)} onChange={toggle} />
        <label class="line remark draft-name">
          Task{" "}
          <input
            type="text"
            defaultValue={draft.id}
            onInput={({ currentTarget: { value } }) => (draft.id = value.trim() || draft.id)}
          />
        </label>
      </div>
      {!leftOut.has(draft) && (
        <>
          <ol class="draft-turns">
            {draft.turns.map((turn, index) => (
              <DraftTurnField key={index} turn={turn} number={index + 1} />
            ))}
          </ol>
          <p class="remark">
            {draft.expect ? (
              <>
                Check: <CheckSummary expect={draft.expect} />
              </>
            ) : (
              "It has no check yet, so it can train a model but not test one. Add one in the task file."
            )}
          </p>
        </>
      )}
    </section>
  );
}

function DraftTurnField({ turn, number }: { turn: DraftTurn; number: number }) {
  const { state, original, problem, leansOn } = turn;
  return (
    <li class={state}>
      <textarea
        aria-label={`Turn ${number}`}
        placeholder="An empty turn is left out."
        defaultValue={turn.text}
        onInput={({ currentTarget }) => (turn.text = currentTarget.value)}
      />
      {state === "rewritten" && (
        <p class="remark">
          <span class="flag">Rewritten by a model</span> from <q>{original}</q>
        </p>
      )}
      {state === "leaning" && (
        <p class="remark">
          <span class="flag">Please rewrite.</span> {problem}
        </p>
      )}
      {leansOn && (
        <details class="remark" open>
          <summary>The reply that it leans on</summary>
          <blockquote class="plain" tabIndex={0}>
            {leansOn}
          </blockquote>
        </details>
      )}
    </li>
  );
}
