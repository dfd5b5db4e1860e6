import type { Breakdown, ViewName } from "../../server/protocol";
import { points } from "../format";
import { ViewTitle } from "./ViewTitle";

interface Props<Row> {
  title: string;
  rows: Row[];
  views: ViewName[];
  more?: { title: string; cell: (row: Row) => string }[];
}

/** A few rows of scores, with a column for each view. */
export function ScoreTable<Row extends Pick<Breakdown, "name" | "scores">>({
  title,
  rows,
  views,
  more = [],
}: Props<Row>) {
  return (
    <table>
      <thead>
        <tr>
          <th scope="col" class="muted">
            {title}
          </th>
          {views.map((view) => (
            <th key={view} scope="col" class="number">
              <ViewTitle view={view} />
            </th>
          ))}
          {more.map((column) => (
            <th key={column.title} scope="col" class="number muted">
              {column.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.name} class={row.name === "mean" ? "total" : undefined}>
            <th scope="row">{row.name}</th>
            {[...views.map((view) => points(row.scores[view])), ...more.map(({ cell }) => cell(row))].map(
              (text, index) => (
                <td key={index} class="number">
                  {text}
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
