import { useMemo } from "preact/hooks";
import type { Comparison, Flip, ViewChange, ViewName } from "../../server/protocol";
import { plural } from "../../server/units";
import { IntervalChart } from "../charts/IntervalChart";
import { points } from "../format";
import { useStoredScroll } from "../host";
import { Head, Notes, Table } from "../parts";
import { views as titles } from "../report/views";
import { ViewTitle } from "../report/ViewTitle";
import { type Column, VirtualTable } from "../VirtualTable";
import { barOf, Difference } from "./parts";

interface Props {
  comparison: Comparison;
  onOpen: (flip: Flip) => void;
}

export function PairOverview({ comparison, onOpen }: Props) {
  useStoredScroll("overview scroll");
  const { verdict, warning, obstacles, notes, changes, flipped } = comparison;
  // Progress arrives many times between two answers, and need not redraw them.
  return useMemo(
    () => (
      <>
        <p class="verdict">{verdict}</p>
        {warning && (
          <p class="caution" role="note">
            <strong>Warning:</strong> {warning}
          </p>
        )}
        <Notes notes={[...obstacles, ...notes]} />
        <Differences {...comparison} />
        {changes.length > 0 && <Changes changes={changes} />}
        {flipped.length > 0 && <Flipped flipped={flipped} onOpen={onOpen} />}
      </>
    ),
    [comparison],
  );
}

function Differences({ views, tasks }: Comparison) {
  const changes = Object.entries(views) as [ViewName, ViewChange][];
  if (changes.length === 0) return null;
  return (
    <div class="cards">
      <section class="card" aria-label="Differences">
        <h2>B minus A</h2>
        <Table label="Scores of A and B">
          <Head texts={["View"]} figures={["A", "B", "Difference"]} />
          <tbody>
            {changes.map(([view, change]) => (
              <tr key={view}>
                <th scope="row">
                  <ViewTitle view={view} /> {view === "sharded" && <span class="muted">(sharded)</span>}
                </th>
                <td class="number">{points(change.before)}</td>
                <td class="number">{points(change.after)}</td>
                <td class="number">
                  <Difference effect={change} />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
        <p class="muted">
          On the {plural(tasks, "task")} that both runs have graded. Brackets and whiskers are 95% intervals.
          One that includes 0 may be chance.
        </p>
      </section>
      <div class="card">
        <IntervalChart
          intervals={changes.map(([view, change]) => ({
            ...barOf(titles[view].title, change),
            color: titles[view].color,
          }))}
          axis="Points that B gains"
        />
      </div>
    </div>
  );
}

function Changes({ changes }: Pick<Comparison, "changes">) {
  return (
    <section>
      <h2>What differs</h2>
      <Table class="changes" label="What differs">
        <Head texts={["Setting", "A", "B"]} />
        <tbody>
          {changes.map(({ setting, before, after }) => (
            <tr key={setting}>
              <th scope="row">{setting}</th>
              <td>{before}</td>
              <td>{after}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </section>
  );
}

const columns: Column<Flip>[] = [
  {
    title: "Task",
    class: "name",
    cell: ({ task, intent }) => (
      <span title={intent}>
        <span class="id">{task}</span>
        <span class="muted">{intent}</span>
      </span>
    ),
  },
  { title: "View", class: "flip-view", cell: ({ view }) => <ViewTitle view={view} /> },
  { title: "A", class: "number flip-score", cell: ({ before }) => points(before) },
  { title: "B", class: "number flip-score", cell: ({ after }) => points(after) },
  {
    title: "In B",
    class: "number flip-word",
    cell: ({ before, after }) =>
      after < before ? <span class="fall">✗ broken</span> : <span class="rise">✓ fixed</span>,
  },
];

function Flipped({ flipped, onOpen }: Pick<Comparison, "flipped"> & Pick<Props, "onOpen">) {
  const broken = flipped.filter(({ before, after }) => after < before).length;
  return (
    <section>
      <div class="heading">
        <h2>Tasks that flipped</h2>
        <span class="muted">
          {broken} broken, {flipped.length - broken} fixed. A few flip by chance. Open one to read both
          conversations.
        </span>
      </div>
      <VirtualTable
        label="Flipped"
        rows={flipped.map((flip) => ({ ...flip, name: `${flip.view} ${flip.task}` }))}
        columns={columns}
        onOpen={onOpen}
      />
    </section>
  );
}
