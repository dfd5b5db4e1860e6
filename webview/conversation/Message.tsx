import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { renderMarkdown } from "./markdown";

interface Props {
  speaker: "system" | "user" | "assistant" | "tool";
  label: string;
  text: string;
  markdown?: boolean;
  reasoning?: string;
  /** More text is on its way. */
  writing?: boolean;
  /** Shown after the label. */
  heading?: ComponentChildren;
  /** The text with marks of the caller's own, shown in its place. */
  body?: ComponentChildren;
  /** Shown under the text. */
  children?: ComponentChildren;
}

export function Message(props: Props) {
  const { speaker, label, text, markdown, reasoning, writing, heading, body, children } = props;
  // Markdown would flatten the indentation of bare JSON.
  const isJson = /^\s*(\[\s*)?\{/.test(text);
  const rendered = markdown && body === undefined && !isJson;
  const mayScroll = speaker === "system" || speaker === "tool";
  const html = useMemo(() => (rendered ? renderMarkdown(text) : undefined), [text, rendered]);
  return (
    <article class={`message ${speaker}`} aria-label={label} aria-busy={writing}>
      <div class="speaker">
        {label}
        {heading}
      </div>
      {reasoning && (
        <details class="muted">
          <summary>Reasoning</summary>
          <div class="plain">{reasoning}</div>
        </details>
      )}
      {html ? (
        <div class="text markdown" dangerouslySetInnerHTML={{ __html: html }} />
      ) : (
        <div class={isJson ? "text plain code" : "text plain"} tabIndex={mayScroll ? 0 : undefined}>
          {body ?? (text || (!writing && <em class="muted">Empty</em>))}
        </div>
      )}
      {children}
    </article>
  );
}
