import type { Recovery } from "../../server/protocol";
import { IntervalChart } from "../charts/IntervalChart";
import { points, range, signed } from "../format";
import { Head, Table } from "../parts";
import { views } from "./views";
import { ViewTitle } from "./ViewTitle";

const extra = (amount: number | null, digits: number) => (amount === null ? "–" : signed(amount, digits));

export function Remedies({ remedies }: { remedies: Recovery[] }) {
  if (remedies.length === 0) return null;
  return (
    <section class="card" aria-label="Remedies">
      <div class="heading">
        <h2>Remedies</h2>
        <span class="muted">
          Each against the contaminated chat. The extras are for the answer to the last turn.
        </span>
      </div>
      <div class="cards">
        <IntervalChart
          intervals={remedies.map(({ view, recovered }) => ({
            ...recovered,
            value: recovered.difference,
            label: views[view].title,
            color: views[view].color,
          }))}
          axis="Points recovered"
        />
        <Table label="What each remedy recovers and costs">
          <Head texts={["Remedy"]} figures={["Recovered", "Extra tokens", "Extra seconds"]} />
          <tbody>
            {remedies.map(({ view, recovered: { difference, low, high }, extraTokens, extraSeconds }) => (
              <tr key={view}>
                <th scope="row">
                  <ViewTitle view={view} />
                </th>
                <td class="number">
                  <strong>{points(difference)}</strong> <span class="muted">({range(low, high)})</span>
                </td>
                <td class="number">{extra(extraTokens, 0)}</td>
                <td class="number">{extra(extraSeconds, 1)}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </section>
  );
}
