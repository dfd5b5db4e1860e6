import type { Annotation } from "../../server/protocol";
import type { Desk } from "./state/desk";

/** The labels and notes of one message, or of the chat. An overrule shows in the grade instead. */
export function Annotations({
  desk,
  annotations = [],
}: {
  desk: Desk;
  annotations: Annotation[] | undefined;
}) {
  const shown = annotations.filter(({ label, note }) => label ?? note);
  if (shown.length === 0) return null;
  return (
    <ul class="annotations" aria-label="Annotations">
      {shown.map(({ id, label, note, quote, span, reason, suggested, detached }) => {
        const edit = (type: "accept" | "remove") => () => desk.act(() => desk.edit({ type, id }));
        return (
          <li key={id}>
            <p>
              {label && (
                <span class={suggested ? "tag suggested" : "tag"}>
                  {suggested ? `Suggested: ${label}` : label}
                </span>
              )}{" "}
              {quote && (span ?? detached) && <q>{quote}</q>} {note && <span class="plain">{note}</span>}{" "}
              {suggested && <span class="muted">{reason}</span>}
              {detached && <span class="muted">Its text is no longer in the chat.</span>}
            </p>
            {suggested && (
              <button class="link" title="Accept (a)" onClick={edit("accept")}>
                Accept
              </button>
            )}
            <button
              class="bare"
              aria-label={suggested ? "Dismiss" : "Remove"}
              title={suggested ? "Dismiss (d)" : "Remove"}
              onClick={edit("remove")}
            >
              ✕
            </button>
          </li>
        );
      })}
    </ul>
  );
}
