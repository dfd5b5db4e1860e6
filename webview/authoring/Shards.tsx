import type { ComponentChildren, TargetedKeyboardEvent } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { TaskEdit } from "../../server/protocol";
import { Field, IconButton } from "./Field";

interface Props {
  shards: string[];
  /** For typing: it throws, so that the field keeps the text. */
  edit: (edits: TaskEdit[]) => Promise<void>;
  /** For buttons and keys: it shows its own error, and answers whether all went well. */
  act: (edits: TaskEdit[]) => Promise<boolean>;
  notes: (index: number) => ComponentChildren;
}

interface Caret {
  shard: number;
  at: number;
}

const boxOf = (index: number) => document.getElementById(`shard-${index}`) as HTMLTextAreaElement | null;

export function Shards({ shards, edit, act, notes }: Props) {
  const [isBusy, setBusy] = useState(false);
  const [caret, setCaret] = useState<Caret | undefined>(() =>
    // A task that was just added is ready to be typed in.
    document.hasFocus() && shards.join("") === "" ? { shard: 0, at: 0 } : undefined,
  );
  useLayoutEffect(() => {
    if (!caret) return;
    boxOf(caret.shard)?.focus();
    boxOf(caret.shard)?.setSelectionRange(caret.at, caret.at);
  }, [caret]);

  /** Nothing is typed meanwhile, since the boxes are about to hold other shards. */
  function rearrange(change: TaskEdit, then: Caret) {
    if (isBusy) return;
    setBusy(true);
    void act([change]).then((isDone) => {
      setBusy(false);
      if (isDone) setCaret(then);
    });
  }

  const pathOf = (index: number) => ["shards", index];
  const lengthOf = (index: number) => boxOf(index)?.value.length ?? 0;
  const caretIn = (index: number) => boxOf(index)?.selectionStart ?? 0;
  const add = (index: number) =>
    rearrange({ type: "insert", path: pathOf(index), json: '""' }, { shard: index, at: 0 });
  const remove = (index: number) => {
    const shard = Math.max(0, index - 1);
    rearrange({ type: "remove", path: pathOf(index) }, { shard, at: lengthOf(shard) });
  };
  const move = (index: number, to: number) => {
    if (to >= 0 && to < shards.length)
      rearrange({ type: "move", path: pathOf(index), to: pathOf(to) }, { shard: to, at: caretIn(index) });
  };
  const merge = (shard: number) => rearrange({ type: "merge", shard }, { shard, at: lengthOf(shard) });
  const split = (shard: number) =>
    rearrange({ type: "split", shard, at: caretIn(shard) }, { shard: shard + 1, at: 0 });

  function actionOf(
    event: TargetedKeyboardEvent<HTMLTextAreaElement>,
    index: number,
  ): (() => void) | undefined {
    const { key, altKey, shiftKey, ctrlKey, metaKey, currentTarget } = event;
    const { value, selectionStart: start, selectionEnd: end } = currentTarget;
    if (shiftKey || ctrlKey || metaKey) return undefined;
    if (altKey)
      return key === "ArrowUp"
        ? () => move(index, index - 1)
        : key === "ArrowDown"
          ? () => move(index, index + 1)
          : undefined;
    if (key === "Enter" && !value.slice(start).trim()) return () => add(index + 1);
    if (key === "Enter") return value.slice(0, start).trim() ? () => split(index) : () => add(index);
    if (key === "Backspace" && end === 0 && index > 0) return () => merge(index - 1);
    if (key === "Delete" && start === value.length && index + 1 < shards.length) return () => merge(index);
    return undefined;
  }

  return (
    <>
      <ol class="shard-list">
        {shards.map((shard, index) => (
          <li key={index}>
            <label class="muted" for={`shard-${index}`}>
              {index + 1}
            </label>
            <div class="check-value">
              <Field
                id={`shard-${index}`}
                label={`Shard ${index + 1}`}
                value={shard}
                placeholder={index === 0 ? "What the user wants" : "One more fact"}
                readOnly={isBusy}
                onCommit={(text) => edit([{ type: "set", path: pathOf(index), json: JSON.stringify(text) }])}
                onKeyDown={(event) => {
                  const action = actionOf(event, index);
                  if (!action) return;
                  event.preventDefault();
                  event.stopPropagation();
                  action();
                }}
              />
              {notes(index)}
            </div>
            <div class="shard-tools" role="group" aria-label={`Arrange shard ${index + 1}`}>
              <IconButton
                skipped
                symbol="↑"
                label="Move up"
                keys="Alt+Up"
                disabled={index === 0}
                onClick={() => move(index, index - 1)}
              />
              <IconButton
                skipped
                symbol="↓"
                label="Move down"
                keys="Alt+Down"
                disabled={index === shards.length - 1}
                onClick={() => move(index, index + 1)}
              />
              <IconButton
                skipped
                symbol="↵"
                label="Split at the cursor"
                keys="Enter"
                onClick={() => split(index)}
              />
              <IconButton
                skipped
                symbol="⇤"
                label="Merge with the shard above"
                keys="Backspace at the start"
                disabled={index === 0}
                onClick={() => merge(index - 1)}
              />
              <IconButton symbol="✕" label={`Remove shard ${index + 1}`} onClick={() => remove(index)} />
            </div>
          </li>
        ))}
      </ol>
      <div class="heading">
        <button onClick={() => add(shards.length)}>Add a Shard</button>
        <span class="muted hint">
          <kbd>Enter</kbd> splits, <kbd>Backspace</kbd> merges, <kbd>Alt+↑↓</kbd> moves,{" "}
          <kbd>Shift+Enter</kbd> breaks a line
        </span>
      </div>
    </>
  );
}
