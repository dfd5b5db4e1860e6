import type { Key, Symptom } from "../../server/protocol";
import { ColumnChart } from "../charts/ColumnChart";
import { whole } from "../format";
import { useStored } from "../host";
import { views } from "./views";

type OnOpen = (task: string, at: Key) => void;

export function Symptoms({ symptoms, onOpen }: { symptoms: Symptom[]; onOpen: OnOpen }) {
  if (symptoms.length === 0) return null;
  return (
    <section aria-label="Symptoms">
      <div class="heading">
        <h2>Symptoms</h2>
        <span class="muted">
          Correlations, not causes; n is how many were counted. Choose a column to read its conversations.
        </span>
      </div>
      <div class="cards symptoms">
        {symptoms.map((symptom) => (
          <SymptomCard key={symptom.name} symptom={symptom} onOpen={onOpen} />
        ))}
      </div>
    </section>
  );
}

function SymptomCard({ symptom, onOpen }: { symptom: Symptom; onOpen: OnOpen }) {
  const { name, title, by, unit, finding, groups } = symptom;
  const [chosen, setChosen] = useStored<string | undefined>(`symptom ${name}`, undefined);
  const toggle = (label: string | undefined) => setChosen(label === chosen ? undefined : label);
  const examples = groups.find(({ label }) => label === chosen)?.examples;
  return (
    <section class="card symptom" aria-label={title}>
      <div class="heading">
        <h3>{title}</h3>
        <span class="muted">
          {by} ({unit})
        </span>
      </div>
      <p>{finding}</p>
      <ColumnChart
        columns={groups.map((group) => ({
          ...group,
          color: views[group.examples[0]?.view ?? "sharded"].color,
        }))}
        max={unit === "characters" ? undefined : 100}
        onChoose={(index) => toggle(groups[index]?.label)}
      />
      <div class="groups">
        {groups.map(({ label, count }) => (
          <button key={label} class="quiet" aria-pressed={label === chosen} onClick={() => toggle(label)}>
            {label} <small class="muted">n = {whole(count)}</small>
          </button>
        ))}
      </div>
      {examples && (
        <ul aria-label="Conversations">
          {examples.map((example) => (
            <li key={`${example.sample} ${example.task}`}>
              <button class="link" onClick={() => onOpen(example.task, example)}>
                {example.task}, sample {example.sample + 1}
              </button>
              <span class="muted">
                {whole(Math.round(example.value))} {unit}
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
