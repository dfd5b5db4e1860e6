import type { JSONPath } from "jsonc-parser";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { CheckKind, FormFields, FormProblem, ShownTask, TaskEdit } from "../../server/protocol";
import { CheckEditor } from "./CheckEditor";
import { Field, IconButton, Note } from "./Field";
import { Shards } from "./Shards";

interface Props {
  task: ShownTask;
  fields: FormFields;
  kinds: CheckKind[];
  edit: (edits: TaskEdit[]) => Promise<void>;
  act: (edits: TaskEdit[]) => Promise<boolean>;
  /** Stands under the checks. */
  trial: ComponentChildren;
}

export function Section({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="form-section" aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {typeof hint === "string" ? <span class="muted hint">{hint}</span> : hint}
      </div>
      {children}
    </section>
  );
}

/** The field under which a problem is shown, or "" for the top of the form. */
function homeOf({ path: [key, step] }: FormProblem, { shards, checks }: FormFields): string {
  if (key === "shards") return typeof step === "number" && step < shards.length ? `shards.${step}` : key;
  if (key === "expect") return step !== undefined && Object.hasOwn(checks, step) ? `expect.${step}` : key;
  return ["id", "system", "full", "closing", "tags"].find((name) => name === key) ?? "";
}

export function TaskFields({ task, fields, kinds, edit, act, trial }: Props) {
  const { id, system, shards, full, closing, tags, checks, otherKeys } = fields;
  const [source, setSource] = useState<"text" | "file">();
  const [file, text] = "file" in system ? [system.file, undefined] : [undefined, system.text];
  const fromFile = source ? source === "file" : file !== undefined;

  const notes = (home: string) =>
    task.problems
      .filter((problem) => homeOf(problem, fields) === home)
      .map(({ severity, message, fix }, index) => (
        <Note
          key={index}
          severity={severity}
          message={message}
          fix={fix && { title: fix.title, apply: () => void act(fix.edits) }}
        />
      ));
  const writing = (path: JSONPath) => (typed: string) =>
    edit([
      typed ? { type: "set", path, json: JSON.stringify(typed) } : { type: "remove", path: path.slice(0, 1) },
    ]);
  const writeSystem = (path: JSONPath) => async (typed: string) => {
    setSource(fromFile ? "file" : "text");
    await writing(path)(typed);
    if (typed) setSource(undefined);
  };

  function changeCheck(key: string, json: string | undefined) {
    if (json !== undefined) return edit([{ type: "set", path: ["expect", key], json }]);
    return act([{ type: "remove", path: Object.keys(checks).length > 1 ? ["expect", key] : ["expect"] }]);
  }

  function addTag(input: HTMLInputElement) {
    const tag = input.value.trim();
    input.value = "";
    if (tag && !tags.includes(tag))
      void act([{ type: "insert", path: ["tags", tags.length], json: JSON.stringify(tag) }]);
  }

  return (
    <>
      {notes("")}
      <Section title="Shards" hint="The user's turns: the intent, then one fact each">
        <Shards shards={shards} edit={edit} act={act} notes={(index) => notes(`shards.${index}`)} />
        {notes("shards")}
      </Section>
      <Section title="Check" hint="All of these must hold for the last reply">
        <CheckEditor
          kinds={kinds}
          checks={checks}
          onChange={changeCheck}
          notes={(key) => notes(`expect.${key}`)}
        />
        {notes("expect")}
        {trial}
      </Section>
      <section class="form-section form-rows" aria-label="Details">
        <label for="full">Full</label>
        <div class="check-value">
          <Field
            id="full"
            label="Full"
            value={full}
            placeholder="The whole task as one message"
            onCommit={writing(["full"])}
          />
          {notes("full")}
        </div>
        <label for="closing">Closing</label>
        <div class="check-value">
          <Field
            id="closing"
            label="Closing"
            value={closing}
            placeholder="Added to the last turn in every view"
            onCommit={writing(["closing"])}
          />
          {notes("closing")}
        </div>
        <label for="system">System</label>
        <div class="check-value">
          <div class="beside">
            {fromFile ? (
              <Field
                key="file"
                id="system"
                label="System prompt file"
                code
                oneLine
                value={file ?? ""}
                placeholder="prompt.txt, relative to the task file"
                onCommit={writeSystem(["system", "file"])}
              />
            ) : (
              <Field
                key="text"
                id="system"
                label="System"
                value={text ?? ""}
                placeholder="The system prompt of every view"
                onCommit={writeSystem(["system"])}
              />
            )}
            <select
              aria-label="Source of the system prompt"
              value={fromFile ? "file" : "text"}
              onChange={({ currentTarget }) => setSource(currentTarget.value === "file" ? "file" : "text")}
            >
              <option value="text">Text</option>
              <option value="file">File</option>
            </select>
          </div>
          {(fromFile ? text : file) && (
            <p class="muted hint">The task keeps its prompt until you type here.</p>
          )}
          {notes("system")}
        </div>
        <label for="tags">Tags</label>
        <div class="check-value">
          <div class="form-tags">
            {tags.map((tag, index) => (
              <span key={index} class="form-tag">
                {tag}
                <IconButton
                  symbol="✕"
                  label={`Remove the tag ${tag}`}
                  onClick={() =>
                    void act([{ type: "remove", path: tags.length > 1 ? ["tags", index] : ["tags"] }])
                  }
                />
              </span>
            ))}
            <input
              id="tags"
              class="own-undo"
              list="tags-in-use"
              placeholder="Add a tag"
              onChange={({ currentTarget }) => addTag(currentTarget)}
            />
            <datalist id="tags-in-use">
              {task.tagsInUse.map((tag) => !tags.includes(tag) && <option key={tag} value={tag} />)}
            </datalist>
          </div>
          {notes("tags")}
        </div>
        <label for="id">Id</label>
        <div class="check-value">
          <Field
            id="id"
            label="Id"
            oneLine
            value={id}
            placeholder="By default, a hash of the shards"
            onCommit={writing(["id"])}
          />
          {notes("id")}
          {otherKeys.length > 0 && (
            <p class="muted hint">Only in the text, and kept as written: {otherKeys.join(", ")}</p>
          )}
        </div>
      </section>
    </>
  );
}
