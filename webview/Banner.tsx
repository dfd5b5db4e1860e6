import type { ComponentChildren } from "preact";
import type { Failed, Remedy } from "../server/protocol";

interface Props {
  kind: "working" | "stopped" | "failed";
  text: string;
  progress?: number | "unknown";
  /** Its buttons. */
  children?: ComponentChildren;
}

export function Banner({ kind, text, progress, children }: Props) {
  const known = typeof progress === "number";
  return (
    <section class={`banner ${kind}`} aria-label="Status">
      <p role={kind === "failed" ? "alert" : undefined}>{text}</p>
      <div class="actions">{children}</div>
      {progress !== undefined && (
        <div
          class={known ? "progress" : "progress unknown"}
          role="progressbar"
          aria-valuenow={known ? Math.floor(100 * progress) : undefined}
          style={{ width: known ? `${100 * progress}%` : undefined }}
        />
      )}
    </section>
  );
}

export function RemedyButtons({ failure, onMend }: { failure: Failed; onMend: (remedy: Remedy) => void }) {
  return failure.remedies.map(({ remedy, label }, index) => (
    <button key={remedy} class={index ? "" : "primary"} onClick={() => onMend(remedy)}>
      {label}
    </button>
  ));
}
