import type { ComponentChildren } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { CheckKind } from "../../server/protocol";
import { Field, IconButton } from "./Field";

/** Each check's value as JSON text, so that a large integer keeps its digits. */
export type Checks = Record<string, string>;

export const asChecks = (expect: object = {}): Checks =>
  Object.fromEntries(Object.entries(expect).map(([key, value]) => [key, JSON.stringify(value)]));

/** How a check is typed. `show` answers undefined for a value that cannot be typed this way. */
interface Notation {
  hint?: string;
  show: (json: string) => string | undefined;
  read: (typed: string) => string;
}

const isLine = (value: unknown): value is string => typeof value === "string" && !/[\r\n]/.test(value);

function valid(typed: string, advice: string, accepts: (value: unknown) => boolean): string {
  try {
    if (accepts(JSON.parse(typed))) return typed;
  } catch {
    // The advice says it better than the parser.
  }
  throw new Error(advice);
}

const lines = (isAlwaysList: boolean): Notation => ({
  hint: "One text on each line",
  show(json) {
    const texts = [JSON.parse(json) as unknown].flat();
    return texts.every(isLine) ? texts.join("\n") : undefined;
  },
  read(typed) {
    const texts = typed.split("\n").filter((line) => line.trim());
    return JSON.stringify(texts.length === 1 && !isAlwaysList ? texts[0] : texts);
  },
});

const notations: Record<CheckKind["input"], Notation> = {
  json: {
    show: (json) => json,
    read: (typed) => valid(typed, "This is not valid JSON yet.", () => true),
  },
  number: {
    hint: "A number",
    show: (json) => json,
    read: (typed) =>
      valid(typed, "Write a number in digits, such as 1250.5.", (value) => typeof value === "number"),
  },
  text: {
    hint: "A text",
    show: (json) => (json.startsWith('"') ? (JSON.parse(json) as string) : undefined),
    read: (typed) => JSON.stringify(typed),
  },
  texts: lines(false),
  list: lines(true),
};

interface Props {
  kinds: CheckKind[];
  checks: Checks;
  /** With undefined, the check is to be removed. */
  onChange: (key: string, json: string | undefined) => unknown;
  /** What to show under a check. */
  notes?: (key: string) => ComponentChildren;
}

export function CheckEditor({ kinds, checks, onChange, notes }: Props) {
  // A new check is not written until it has a value.
  const [added, setAdded] = useState<string>();
  const prefix = useId();
  useEffect(() => {
    if (added) document.getElementById(prefix + added)?.focus();
  }, [added, prefix]);
  const keys = [...new Set([...Object.keys(checks), ...(added ? [added] : [])])];

  function row(key: string) {
    const kind = kinds.find((known) => known.key === key);
    const json = checks[key];
    const wanted = notations[kind?.input ?? "json"];
    const notation = json === undefined || wanted.show(json) !== undefined ? wanted : notations.json;
    const isJson = notation === notations.json;
    const example = kind?.example === "{}" ? '{"key": "value"}' : kind?.example;
    const change = async (value: string | undefined) => {
      if (value !== undefined || json !== undefined) await onChange(key, value);
      if (value !== undefined) setAdded((now) => (now === key ? undefined : now));
    };
    return (
      <li key={key}>
        <label class="code" for={prefix + key}>
          {key}
        </label>
        <div class="check-value">
          <Field
            id={prefix + key}
            label={`Check ${key}`}
            value={json === undefined ? "" : (notation.show(json) ?? json)}
            placeholder={isJson ? example : notation.hint}
            code={isJson || key === "regex"}
            oneLine={notation === notations.number}
            reflows={notation !== notations.text}
            onCommit={(typed) => {
              // A box that was emptied stays, to be typed in again.
              if (!typed.trim()) setAdded(key);
              return change(typed.trim() ? notation.read(typed) : undefined);
            }}
          />
          <p class="muted hint">{kind?.description}</p>
          {notes?.(key)}
        </div>
        <IconButton
          symbol="✕"
          label={`Remove the check ${key}`}
          onClick={() => {
            setAdded(undefined);
            void change(undefined).catch(() => undefined);
          }}
        />
      </li>
    );
  }

  return (
    <div class="check-editor">
      <ul>{keys.map(row)}</ul>
      <select
        aria-label="Add a check"
        value=""
        onChange={({ currentTarget }) => setAdded(currentTarget.value)}
      >
        <option value="">Add a check…</option>
        {kinds
          .filter(({ key }) => !keys.includes(key))
          .map(({ key, description }) => (
            <option key={key} title={description}>
              {key}
            </option>
          ))}
      </select>
    </div>
  );
}
