import { useMemo } from "preact/hooks";
import type { Breakdown, Report, ViewName } from "../../server/protocol";
import { plural } from "../../server/units";
import { points } from "../format";
import { useStored } from "../host";
import { type Column, VirtualTable } from "../VirtualTable";
import { views } from "./views";

/** What damage is measured against, where the views allow it. */
const baselineIn = (played: ViewName[]) =>
  played.includes("sharded")
    ? (["cleaned", "full"] as const).find((view) => played.includes(view))
    : undefined;

export function Tasks({ report, onOpen }: { report: Report; onOpen: (task: string) => void }) {
  const [filter, setFilter] = useStored("filter", "");
  const rows = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return report.tasks.filter(({ name, intent }) => `${name} ${intent}`.toLowerCase().includes(wanted));
  }, [report.tasks, filter]);
  const played = report.manifest.settings.views;
  const baseline = baselineIn(played);
  return (
    <section>
      <div class="heading">
        <h2>Tasks</h2>
        <span class="muted">
          {baseline && `Worst first. Damage is ${baseline} minus contaminated. `}Open a task to read its
          conversations.
        </span>
        <input
          class="actions"
          type="search"
          aria-label="Filter tasks"
          placeholder={`Filter ${plural(report.tasks.length, "task")}`}
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </div>
      <VirtualTable
        label="Tasks"
        rows={rows}
        columns={columns<Report["tasks"][number]>("Task", played, ({ intent }) => intent)}
        onOpen={({ name }) => onOpen(name)}
      />
      {rows.length === 0 && filter && <p class="muted">No task's id or first turn contains that.</p>}
    </section>
  );
}

export function Tags({ report }: { report: Report }) {
  // The benchmark's kinds have a table of their own.
  const tags = report.tags.filter((tag) => !report.kinds.some(({ name }) => name === tag.name));
  if (tags.length === 0) return null;
  return (
    <section>
      <div class="heading">
        <h2>Tags</h2>
        <span class="muted">The same figures for each group of tasks.</span>
      </div>
      <VirtualTable
        label="Tags"
        rows={tags}
        columns={columns<Report["tags"][number]>("Tag", report.manifest.settings.views, ({ tasks }) =>
          plural(tasks, "task"),
        )}
      />
    </section>
  );
}

function columns<Row extends Breakdown>(
  title: string,
  played: ViewName[],
  about: (row: Row) => string,
): Column<Row>[] {
  const damage: Column<Row> = {
    title: "Damage",
    class: "number damage",
    cell: (row) => <Damage damage={row.damage} />,
  };
  return [
    {
      title,
      class: "name",
      cell: (row) => (
        <span title={about(row)}>
          <span class="id">{row.name}</span>
          {row.errors > 0 && <span class="mark error">{plural(row.errors, "error")}</span>}
          <span class="muted">{about(row)}</span>
        </span>
      ),
    },
    ...played.map((view) => ({
      title: views[view].title,
      hint: views[view].meaning,
      class: `number score ${view}`,
      cell: ({ scores }: Row) => points(scores[view]),
    })),
    ...(baselineIn(played) ? [damage] : []),
  ];
}

function Damage({ damage }: Pick<Breakdown, "damage">) {
  const size = damage ?? 0;
  return (
    <>
      <span class="meter">
        <span class={size < 0 ? "gain" : "loss"} style={{ width: `${Math.abs(size)}%` }} />
      </span>
      <strong>{points(damage)}</strong>
    </>
  );
}
