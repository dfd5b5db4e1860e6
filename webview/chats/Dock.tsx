import { useLayoutEffect, useRef } from "preact/hooks";
import type { ChatProps } from "./ChatPane";
import type { Desk } from "./state/desk";

const DIGITS = 9;

function nameOfTarget({ desk: { target }, inspection }: ChatProps): string {
  if (target.message === undefined) return "this chat";
  const message = inspection.opened.chat.messages[target.message];
  if (target.span) return `“${message?.content.slice(target.span.start, target.span.end).slice(0, 80)}”`;
  const reply = inspection.replies.get(target.message);
  return reply ? `reply ${reply.turn}` : `this ${message?.role} turn`;
}

/** The labels and their keys, always in view. */
export function Dock(props: ChatProps) {
  const { desk } = props;
  const labels = desk.library.list?.labels.map(({ label }) => label) ?? [];
  const given = desk.annotations.filter(({ suggested }) => !suggested).map(({ label }) => label);
  const key = (name: string, label: string, act: () => unknown) => (
    <button class="bare" onClick={() => desk.act(act)}>
      <kbd aria-hidden>{name}</kbd> {label}
    </button>
  );
  return (
    <footer class="dock" role="group" aria-label="Label">
      <div class="line">
        <p class="target">
          Label <strong>{nameOfTarget(props)}</strong>
        </p>
        <p class="muted notice" role="status">
          {desk.notice}
        </p>
        {key("n", "Note", () => desk.set({ prompt: "note" }))}
        {key("u", "Next unlabelled", () => desk.step("unlabelled"))}
        {key("z", "Undo", () => desk.undo())}
        {key("?", "Keys", () => desk.set({ prompt: "help" }))}
      </div>
      {desk.prompt === "label" || desk.prompt === "note" ? (
        <Prompt key={desk.prompt} desk={desk} labels={labels} />
      ) : (
        <div class="line wraps labels">
          {labels.slice(0, DIGITS).map((label, index) => (
            <button
              key={label}
              class="quiet"
              aria-pressed={given.includes(label)}
              onClick={() => desk.act(() => desk.toggleLabel(label))}
            >
              <kbd aria-hidden>{index + 1}</kbd> {label}
            </button>
          ))}
          {key("l", "Your own", () => desk.set({ prompt: "label" }))}
        </div>
      )}
    </footer>
  );
}

function Prompt({ desk, labels }: { desk: Desk; labels: string[] }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const isNote = desk.prompt === "note";

  function onKeyDown({ key, isComposing }: KeyboardEvent) {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    const text = field.current?.value.trim() ?? "";
    desk.set({ prompt: undefined });
    if (key === "Escape") return;
    if (isNote) desk.act(() => desk.note(text));
    else if (text) desk.act(() => desk.edit({ type: "add", label: text, ...desk.target }));
  }

  return (
    <div class="line">
      <input
        ref={field}
        type="text"
        aria-label={isNote ? "Note" : "Your own label"}
        placeholder={`${isNote ? "A note" : "A label of your own"}. Enter saves it, Escape cancels.`}
        defaultValue={isNote ? desk.noted?.note : undefined}
        list={isNote ? undefined : "labels"}
        onKeyDown={onKeyDown}
      />
      <datalist id="labels">
        {labels.map((label) => (
          <option key={label} value={label} />
        ))}
      </datalist>
    </div>
  );
}
