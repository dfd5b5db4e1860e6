import { Fragment } from "preact";
import type { Standings } from "../../server/protocol";
import { plural } from "../../server/units";
import { points } from "../format";
import { Table } from "../parts";
import { views as titles } from "../report/views";
import { ViewTitle } from "../report/ViewTitle";
import { Difference, OpenLink } from "./parts";

export type Pair = [a: string, b: string];

interface Props {
  standings: Standings;
  pair: Pair | undefined;
  onChoose: (pair: Pair) => void;
}

const SIDES = ["A", "B"] as const;

function progressOf({ state, done, total, failed }: Standings["rows"][number]): string {
  if (state !== "finished") return `${state} at ${Math.floor((100 * done) / total)}%`;
  return failed > 0 ? plural(failed, "error") : "";
}

export function StandingsTable({ standings: { views, focus, rows }, pair, onChoose }: Props) {
  const many = rows.length > 2;
  /** Choosing the other side's run swaps the two. */
  const choose = ([a, b]: Pair, side: number, folder: string) =>
    onChoose(side ? [folder === a ? b : a, folder] : [folder, folder === b ? a : b]);
  return (
    <section>
      <Table class="standings" label="Runs">
        <thead>
          <tr>
            {pair &&
              SIDES.map((side) => (
                <th key={side} scope="col" class="choice">
                  {side}
                </th>
              ))}
            <th scope="col">Run</th>
            {views.map((view) => (
              <th key={view} scope="col" class="number">
                <ViewTitle view={view} />
              </th>
            ))}
            <th scope="col" class="number">
              Contamination
            </th>
            {many && focus && (
              <th scope="col" class="number">
                {titles[focus].title}, against the first
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.folder}>
              {pair &&
                SIDES.map((side, index) => (
                  <td key={side} class="choice">
                    <input
                      type="radio"
                      name={side}
                      aria-label={`${row.label} as ${side}`}
                      checked={pair[index] === row.folder}
                      onChange={() => choose(pair, index, row.folder)}
                    />
                  </td>
                ))}
              <th scope="row">
                <OpenLink folder={row.folder} label={row.label} />{" "}
                <span class="muted">{progressOf(row)}</span>
              </th>
              {views.map((view) => (
                <td key={view} class="number">
                  {points(row.views[view]?.score)}
                </td>
              ))}
              <td class="number">{points(row.effects.contamination?.difference)}</td>
              {many && focus && (
                <td class="number">
                  <Difference effect={row.lead} />
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
      <p class="aside muted">
        {views.map((view) => (
          <Fragment key={view}>
            <strong>{titles[view].title}:</strong> {titles[view].meaning}{" "}
          </Fragment>
        ))}
        <strong>Contamination:</strong> Cleaned minus contaminated. Scores are out of 100.
      </p>
    </section>
  );
}
