import type { Breakdown, ViewName } from "../../server/protocol";
import { points } from "../format";
import { Head, Table } from "../parts";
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
    <Table label={`Scores by ${title.toLowerCase()}`}>
      <Head
        texts={[title]}
        figures={[
          ...views.map((view) => <ViewTitle key={view} view={view} />),
          ...more.map((column) => column.title),
        ]}
      />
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
    </Table>
  );
}
