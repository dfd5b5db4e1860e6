import { Fragment } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { CheckKind, TaskEdit, ToForm, ViewName } from "../../server/protocol";
import { Banner, Loading } from "../Banner";
import { channel, failureOf, useStored, useStoredScroll } from "../host";
import { flushFields, IconButton, Note } from "./Field";
import { Preview } from "./Preview";
import { ask, Session, type Snapshot } from "./session";
import { Section, TaskFields } from "./TaskFields";
import { Trial } from "./Trial";
import "./form.css";

function commandOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent) {
  if ((!ctrlKey && !metaKey) || altKey) return undefined;
  const letter = key.toLowerCase();
  if (letter === "z") return shiftKey ? "redo" : "undo";
  return shiftKey ? undefined : letter === "y" ? "redo" : letter === "s" ? "save" : undefined;
}

/** The editor would undo or save at once, before the last words typed had reached the text. */
function takeCommands(session: Session): () => void {
  const take = (event: KeyboardEvent) => {
    const command = commandOf(event);
    if (!command) return;
    event.stopPropagation();
    if (command !== "save" && event.target instanceof Element && event.target.matches(".own-undo")) return;
    event.preventDefault();
    session.request("form/command", { command });
  };
  document.addEventListener("keydown", take);
  return () => document.removeEventListener("keydown", take);
}

export function FormPage() {
  const [form, setForm] = useState<Snapshot>();
  const [kinds, setKinds] = useState<CheckKind[]>();
  const [error, setError] = useState<string>();
  const [view, setView] = useStored<ViewName>("view", "sharded");
  const fail = (cause: unknown) => setError(failureOf(cause).message);
  const session = useMemo(() => new Session(view, setForm, fail), []);
  useEffect(() => {
    ask("tasks/checks", null).then(setKinds, fail);
    session.refresh();
    return channel<ToForm, never>().listen(() => session.refresh());
  }, [session]);
  useEffect(() => takeCommands(session), [session]);
  useEffect(() => setError(undefined), [form?.visit, form?.shown?.target.json]);

  const failure = error && (
    <Banner kind="failed" text={error}>
      <button onClick={() => setError(undefined)}>Dismiss</button>
    </Banner>
  );
  if (!form || !kinds) return failure || <Loading what="the task" />;

  const { shown, visit } = form;
  async function act(edits: TaskEdit[]): Promise<boolean> {
    flushFields();
    try {
      await session.edit(edits);
      return true;
    } catch (cause) {
      fail(cause);
      return false;
    }
  }
  function changeView(next: ViewName) {
    setView((session.view = next));
    session.refresh();
  }
  const trial = shown && <Trial task={shown} session={session} />;

  return (
    <div class="task-form">
      <Header form={form} session={session} />
      {failure}
      {!shown && (
        <p class="vacant">
          {form.count > 0 ? "Put the cursor on a task to edit it here." : "This file has no tasks yet."}
        </p>
      )}
      {shown && (
        <Fragment key={visit}>
          {shown.fields ? (
            <TaskFields
              task={shown}
              fields={shown.fields}
              kinds={kinds}
              edit={(edits) => session.edit(edits)}
              act={act}
              trial={trial}
            />
          ) : (
            <>
              <Banner kind="stopped" text={shown.obstacle ?? ""}>
                <button onClick={() => session.request("form/go", {})}>Show the Text</button>
              </Banner>
              {shown.problems.map(({ severity, message }, index) => (
                <Note key={index} severity={severity} message={message} />
              ))}
              {shown.trial && <Section title="Check">{trial}</Section>}
            </>
          )}
          {(shown.fields ?? shown.preview) && (
            <Preview preview={shown.preview} view={view} onView={changeView} />
          )}
        </Fragment>
      )}
    </div>
  );
}

function Header({ form: { shown, count, previous, next }, session }: { form: Snapshot; session: Session }) {
  useStoredScroll("scroll");
  const go = (offset: number | undefined) => () => session.request("form/go", { offset });
  return (
    <header class="heading">
      <h1>{shown ? (shown.id ?? (shown.fields?.id || `Line ${shown.line}`)) : "No task"}</h1>
      {shown && (
        <span class="muted">
          {(shown.index + 1).toLocaleString("en")} of {count.toLocaleString("en")} ·{" "}
          <button class="link" title="Show the text" onClick={go(undefined)}>
            line {shown.line}
          </button>
        </span>
      )}
      <div class="actions">
        <IconButton
          symbol="‹"
          label="Previous task"
          disabled={previous === undefined}
          onClick={go(previous)}
        />
        <IconButton symbol="›" label="Next task" disabled={next === undefined} onClick={go(next)} />
        <button onClick={() => session.request("form/add", null)}>New Task</button>
      </div>
    </header>
  );
}
