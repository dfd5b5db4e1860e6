// What a search has found so far, worked out from its runs.
import { isClaimed } from "../../claim";
import { Library } from "../../library";
import type { FixReport, RankedRemedy } from "../../protocol";
import { plural } from "../../units";
import { effectInWords } from "../wording";
import { FIX_FILE, FixFolder } from "./folder";
import { BASELINE } from "./remedies";
import { type Entry, FEWEST_TO_CONFIRM, search, type Search } from "./search";
import { snippetsFor } from "./snippets";

function verdictOn({ ranking, winner, finding }: Search, folder: FixFolder): string {
  const [leader] = ranking;
  if (!leader?.trial) return finding ? "No remedy could be scored." : "No remedy has been scored yet.";
  const { name } = leader.remedy;
  const seen = `${effectInWords(leader.trial.gain)}, on ${plural(leader.trial.tasks, "task")}`;
  const tested = winner?.trial;
  const heldOut = tested
    ? `On ${plural(tested.tasks, "task")} that played no part in choosing it, the score went from ${Math.round(tested.before)} to ${Math.round(tested.after)} (${effectInWords(tested.gain)}).`
    : "None of the held-out tasks could be scored.";
  switch (finding) {
    case undefined:
      return winner
        ? `The winner is ${name}, which has yet to be confirmed.`
        : `So far ${name} leads (${seen}).`;
    case "confirmed":
      return `Confirmed: ${name} helps. ${heldOut}`;
    case "not-confirmed":
      return `Not confirmed: ${name} ranked first, but that may have been chance. ${heldOut}`;
    case "too-few-tasks":
      return `Too few tasks to confirm a fix: ${name} ranked first (${seen}). Confirming it takes ${FEWEST_TO_CONFIRM} different tasks with checks, and there ${folder.tasks.length === 1 ? "is 1" : `are ${folder.tasks.length}`}.`;
    case "nothing-helped":
      return `No remedy helped. The chat as it is scores ${Math.round(leader.trial.before)}.`;
  }
}

export async function reportOnFix(folder: FixFolder): Promise<FixReport> {
  const { path, manifest, tasks } = folder;
  const running = await isClaimed(path);
  const errors: string[] = [];
  const found = await search(manifest.remedies, { rounds: manifest.rounds, tasks }, async (stage, remedy) => {
    const known = await folder.read(stage, remedy);
    for (const { error } of known.paired.flatMap(({ failed }) => failed))
      errors.push(`${remedy.name}: ${error}`);
    return known;
  });
  const { ranking, winner, finding } = found;
  const ranked = ({ remedy, trial, dropped, stage }: Entry): RankedRemedy => ({
    name: remedy.name,
    summary: remedy.summary,
    trial,
    dropped,
    runs: stage === undefined ? undefined : [folder.runPath(stage, BASELINE), folder.runPath(stage, remedy)],
  });
  const notes = [
    finding === "not-confirmed" &&
      "More tasks would narrow the interval. Searching these again until one passes would not be a confirmation.",
    errors.length > 0 &&
      `The scores leave out ${plural(errors.length, "conversation")} that ended in an error, and their partners. Resuming retries those of the last stage. The first was in ${errors[0]}`,
    manifest.unchecked > 0 && `Left out: ${plural(manifest.unchecked, "task")} without an "expect".`,
    manifest.duplicates > 0 && `Left out: ${plural(manifest.duplicates, "task")} saying the same as another.`,
  ];
  return {
    folder: path,
    manifest,
    state: running ? "running" : finding ? "finished" : "stopped",
    finding,
    verdict: verdictOn(found, folder),
    notes: notes.filter((note) => note !== false),
    ranking: ranking.map(ranked),
    winner: winner && ranked(winner),
    snippets: finding && winner ? snippetsFor(winner.remedy) : undefined,
    failed: errors.length,
  };
}

export const fixLibrary = () =>
  new Library({
    manifest: FIX_FILE,
    open: (path) => FixFolder.open(path),
    describe: async (search) => {
      const { folder, manifest, state, finding, verdict, winner } = await reportOnFix(search);
      return { folder, manifest, state, finding, verdict, winner };
    },
    created: ({ manifest }) => manifest.created,
  });
