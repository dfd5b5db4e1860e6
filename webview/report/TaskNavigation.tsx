import { useEffect, useMemo } from "preact/hooks";
import type { Report } from "../../server/protocol";
import { whole } from "../format";

interface Props {
  report: Report;
  task: string;
  /** False goes back to the overview. */
  onOpen: (task: string | false) => void;
}

export function TaskNavigation({ report: { tasks, manifest }, task, onOpen }: Props) {
  const index = useMemo(() => tasks.findIndex(({ name }) => name === task), [tasks, task]);
  const previous = tasks[index - 1]?.name;
  const next = tasks[index + 1]?.name;

  useEffect(() => {
    function onKeyDown({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent) {
      if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return;
      const destinations: Record<string, string | false | undefined> = {
        Escape: false,
        k: previous,
        j: next,
      };
      const destination = destinations[key];
      if (destination !== undefined) onOpen(destination);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const step = (label: string, key: string, name: string | undefined) => (
    <button
      class="quiet"
      title={`${label} task (${key})`}
      disabled={name === undefined}
      onClick={() => onOpen(name ?? false)}
    >
      {label}
    </button>
  );
  return (
    <header class="heading">
      <button class="quiet" title="Back to the report (Escape)" onClick={() => onOpen(false)}>
        <span aria-hidden="true">←</span> Report
      </button>
      <h1>{task}</h1>
      <span class="muted">{manifest.settings.model}</span>
      {tasks.length > 1 && (
        <nav class="actions" aria-label="Tasks by damage">
          <span class="muted">
            {whole(index + 1)} of {whole(tasks.length)}
          </span>
          {step("Previous", "K", previous)}
          {step("Next", "J", next)}
        </nav>
      )}
    </header>
  );
}
