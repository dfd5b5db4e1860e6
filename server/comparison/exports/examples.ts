import type { Example } from "../../documents/document";
import type { Result, ViewName } from "../../protocol";
import { decidingTurn } from "../../runs/format";
import type { Run } from "../../runs/open";

/** Enough to show what goes wrong, in a file that stays small. */
export const EXAMPLES = 20;

interface Side {
  title: string;
  run: Run;
  view: ViewName;
}

const scoreOf = ({ turns, error }: Result): number =>
  error === undefined ? (decidingTurn(turns)?.grade?.score ?? NaN) : NaN;

/** One task's conversation on two sides, in the sample where they differ most. */
export async function exampleOf(title: string, task: string, sides: [Side, Side]): Promise<Example> {
  const [left, right] = await Promise.all(
    sides.map(async (side) => {
      const { system, results } = await side.run.conversations(task);
      return results
        .filter((result) => result.view === side.view && scoreOf(result) >= 0)
        .map((result) => ({ ...side, system, result }));
    }),
  );
  const partners = new Map(right?.map((one) => [one.result.sample, one]));
  const pairs = (left ?? []).flatMap((one) => {
    const other = partners.get(one.result.sample);
    return other ? [{ both: [one, other], gap: Math.abs(scoreOf(one.result) - scoreOf(other.result)) }] : [];
  });
  const [widest] = pairs.sort((a, b) => b.gap - a.gap);
  return {
    title,
    sides: (widest?.both ?? []).map(({ title, system, result }) => ({
      title,
      outcome: `Sample ${result.sample + 1}, ${Math.round(100 * scoreOf(result))} points. ${decidingTurn(result.turns)?.grade?.reason ?? ""}`,
      messages: [
        ...(system ? [{ speaker: "System", text: system }] : []),
        ...result.turns.flatMap(({ user, reply }) => [
          { speaker: "User", text: user },
          { speaker: "Model", text: reply },
        ]),
      ],
    })),
  };
}
