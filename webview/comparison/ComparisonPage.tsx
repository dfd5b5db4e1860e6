import type { Flip } from "../../server/protocol";
import { Banner, Loading } from "../Banner";
import { useStored } from "../host";
import { FlippedTask } from "./FlippedTask";
import { ask, useAnswer, useEditor } from "./link";
import { PairOverview } from "./PairOverview";
import { Action, ActivityBanner, ExportButton, Unreadable } from "./parts";
import { type Pair, StandingsTable } from "./StandingsTable";

export function ComparisonPage() {
  const { folder: key = "[]", version, activity } = useEditor();
  const planned = (JSON.parse(key) as string[]).length;
  const { value: standings, failure } = useAnswer(
    () => ask("comparison/standings", {}),
    "",
    version,
    ({ rows }) => rows.some(({ state }) => state === "running"),
  );
  const [chosen, setChosen] = useStored<Pair | undefined>("runs", undefined);
  const [flip, setFlip] = useStored<Flip | undefined>("flip", undefined);
  const [first, second] = standings?.rows ?? [];
  const pair = chosen ?? (first && second && ([first.folder, second.folder] satisfies Pair));
  const paired = useAnswer(
    () => (pair ? ask("comparison/pair", { folders: pair }) : Promise.resolve(undefined)),
    JSON.stringify(pair ?? null),
    version,
    (comparison) => comparison?.runs.some(({ state }) => state === "running") ?? false,
  );
  const comparison = paired.value;
  if (comparison && flip)
    return <FlippedTask comparison={comparison} flip={flip} version={version} onOpen={setFlip} />;

  const sameSource = new Set(standings?.rows.map(({ manifest }) => manifest.source)).size === 1;
  const missing = standings && !activity ? planned - standings.rows.length : 0;
  return (
    <>
      <header class="heading">
        <h1>{first && sameSource ? `Comparison on ${first.manifest.source}` : "Comparison"}</h1>
        <span class="muted">{planned} runs, paired by task</span>
        {pair && (
          <div class="actions">
            <button onClick={() => setChosen([pair[1], pair[0]])}>Swap A and B</button>
            <ExportButton subject={{ compared: pair }} />
          </div>
        )}
      </header>
      <ActivityBanner activity={activity} />
      {(activity?.state === "cancelled" || activity?.state === "budget") && (
        <Banner
          kind="stopped"
          text={`${activity.state === "budget" ? "Paused at a run's token budget" : "Stopped"}. What was played is saved.`}
        >
          <Action type="resume" label="Resume" primary />
        </Banner>
      )}
      {missing > 0 && (
        <Banner
          kind="stopped"
          text={`No run was found in ${missing} of the ${planned} folders: it never began, or was moved or deleted.`}
        />
      )}
      <Unreadable failure={failure ?? paired.failure} />
      {!standings && !failure && <Loading what="the runs" />}
      {standings && first && <StandingsTable standings={standings} pair={pair} onChoose={setChosen} />}
      {comparison && <PairOverview comparison={comparison} onOpen={setFlip} />}
    </>
  );
}
