import type { TextareaHTMLAttributes } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import "./fields.css";

/** Typing between two pauses is one step to undo. */
const PAUSE_MS = 500;

const unsent = new Set<() => void>();

/** Commits what has been typed in any field, without waiting for the pause. */
export function flushFields(): void {
  for (const send of [...unsent]) send();
}

type Props = Pick<TextareaHTMLAttributes, "id" | "placeholder" | "readOnly" | "onKeyDown"> & {
  label: string;
  value: string;
  code?: boolean;
  /** Enter commits, and makes no new line. */
  oneLine?: boolean;
  /** The value comes back laid out anew, which must not disturb the typing. */
  reflows?: boolean;
  /** Settles once `value` has the text. If it throws, the text stays in the field, with the reason. */
  onCommit: (text: string) => unknown;
};

const squeezed = (text: string): string => text.replace(/\s/g, "");

/** A text box for a value that lives elsewhere, and may change there. */
export function Field({ label, value, code, oneLine, reflows, onCommit, onKeyDown, ...box }: Props) {
  const [draft, setDraft] = useState<{ text: string; isTaken?: boolean; error?: string }>();
  const waiting = useRef<{ send: () => void; timer: number } | undefined>(undefined);

  function cancel() {
    if (!waiting.current) return;
    clearTimeout(waiting.current.timer);
    unsent.delete(waiting.current.send);
    waiting.current = undefined;
  }

  function type(text: string) {
    const typed = { text };
    const settle = (outcome: object) => setDraft((now) => (now === typed ? { text, ...outcome } : now));
    const send = () => {
      cancel();
      new Promise((resolve) => resolve(onCommit(text))).then(
        () => settle({ isTaken: true }),
        (error: unknown) => settle({ error: error instanceof Error ? error.message : String(error) }),
      );
    };
    cancel();
    setDraft(typed);
    unsent.add(send);
    waiting.current = { send, timer: window.setTimeout(send, PAUSE_MS) };
  }

  function commit() {
    if (draft?.error) type(draft.text);
    waiting.current?.send();
  }

  useEffect(() => cancel, []);
  const showsDraft = draft && (!draft.isTaken || (reflows && squeezed(draft.text) === squeezed(value)));
  return (
    <div class="field">
      <textarea
        {...box}
        class={code ? "code" : undefined}
        rows={1}
        aria-label={label}
        aria-invalid={draft?.error !== undefined}
        spellcheck={!code}
        value={showsDraft ? draft.text : value}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onBlur={commit}
        onKeyDown={(event) => {
          if (event.isComposing) return;
          if (event.key === "Escape" && draft?.error) setDraft(undefined);
          if (event.key === "Enter" && oneLine) {
            event.preventDefault();
            commit();
          }
          onKeyDown?.(event);
        }}
      />
      {draft?.error && <Note severity="error" message={`${draft.error} Escape drops what you typed.`} />}
    </div>
  );
}

interface NoteProps {
  severity: "error" | "warning";
  message: string;
  fix?: { title: string; apply: () => void };
}

export function Note({ severity, message, fix }: NoteProps) {
  return (
    <p class={`field-note ${severity}`}>
      <span role="img" aria-label={severity}>
        {severity === "error" ? "✗" : "⚠"}
      </span>
      <span>
        {message}{" "}
        {fix && (
          <button class="link" onClick={fix.apply}>
            {fix.title}
          </button>
        )}
      </span>
    </p>
  );
}

interface IconProps {
  symbol: string;
  label: string;
  keys?: string;
  disabled?: boolean;
  /** The keyboard has its own way to this, so Tab passes over it. */
  skipped?: boolean;
  onClick: () => void;
}

export function IconButton({ symbol, label, keys, disabled, skipped, onClick }: IconProps) {
  return (
    <button
      class="quiet symbol"
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      disabled={disabled}
      tabIndex={skipped ? -1 : undefined}
      onClick={onClick}
    >
      {symbol}
    </button>
  );
}
