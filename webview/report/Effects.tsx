import type { Summary } from "../../server/protocol";
import { IntervalChart } from "../charts/IntervalChart";
import { points, range } from "../format";

const kinds = [
  {
    key: "contamination",
    label: "Contamination",
    meaning: "Cleaned minus contaminated: what its own replies cost.",
    color: "--contaminated",
  },
  {
    key: "gap",
    label: "Gap",
    meaning: "Full minus contaminated: all that is lost over several turns.",
    color: "--full",
  },
] as const;

export function Effects({ effects }: Pick<Summary, "effects">) {
  const measured = kinds.flatMap((kind) => {
    const effect = effects[kind.key];
    return effect ? [{ ...kind, ...effect, value: effect.difference }] : [];
  });
  if (measured.length === 0) return null;
  return (
    <section class="card" aria-label="Effects">
      <div class="figures">
        {measured.map(({ key, label, meaning, value, low, high }) => (
          <div key={key}>
            <h2>{label}</h2>
            <p class="figure">
              <strong>{points(value)}</strong> points <span class="muted">({range(low, high)})</span>
            </p>
            <p class="muted">{meaning}</p>
          </div>
        ))}
      </div>
      <IntervalChart intervals={measured} axis="Points lost" />
      <p class="muted">
        Brackets and whiskers are 95% intervals: the values that the data allow. One that includes 0 may be
        chance.
      </p>
    </section>
  );
}
