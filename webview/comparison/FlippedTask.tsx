import { useEffect, useState } from "preact/hooks";
import type { Comparison, Flip } from "../../server/protocol";
import { Conversation } from "../conversation/Conversation";
import { GradeLine } from "../conversation/Grade";
import { finalGrade, mostTelling, samplesOf } from "../report/samples";
import { Fact, outcomeOf, SampleButton } from "../report/SideBySide";
import { views } from "../report/views";
import { ViewTitle } from "../report/ViewTitle";
import { ask, useAnswer } from "./link";
import { Unreadable } from "./parts";

interface Props {
  comparison: Comparison;
  flip: Flip;
  version: number | undefined;
  /** Undefined goes back to the overview. */
  onOpen: (flip: Flip | undefined) => void;
}

/** One task's conversation in run A, beside the same in run B. */
export function FlippedTask({ comparison: { runs, flipped }, flip: { task, view }, version, onOpen }: Props) {
  const subject = `${view} ${task}`;
  const { value = [], failure } = useAnswer(
    () => Promise.all(runs.map(({ folder }) => ask("runs/conversations", { folder, task }))),
    subject,
    version,
  );
  const [pinned, pin] = useState<number>();
  useEffect(() => {
    pin(undefined);
    scrollTo(0, 0);
    const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && onOpen(undefined);
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [subject]);

  const [a, b] = value;
  const [left, right] = [samplesOf(a?.results ?? [], view), samplesOf(b?.results ?? [], view)];
  const index = flipped.findIndex((flip) => flip.task === task && flip.view === view);
  const { before = 0, after = 0 } = flipped[index] ?? {};
  const sample = pinned ?? (after < before ? mostTelling(right, left) : mostTelling(left, right));
  const step = (label: string, to: Flip | undefined) => (
    <button class="quiet" disabled={!to} onClick={() => onOpen(to)}>
      {label}
    </button>
  );
  return (
    <>
      <header class="heading">
        <button class="quiet" title="Back to the comparison (Escape)" onClick={() => onOpen(undefined)}>
          <span aria-hidden="true">←</span> Comparison
        </button>
        <h1>{task}</h1>
        <ViewTitle view={view} />
        <nav class="actions" aria-label="Tasks that flipped">
          {step("Previous", flipped[index - 1])}
          {step("Next", flipped[index + 1])}
        </nav>
      </header>
      <Unreadable failure={failure} />
      {a && b && (
        <>
          <dl class="brief">
            {a.system && (
              <Fact term={a.system === b.system ? "System prompt" : "System prompt in A"} text={a.system} />
            )}
            {b.system && b.system !== a.system && <Fact term="System prompt in B" text={b.system} />}
            {a.expect && <Fact term="Check" text={a.expect} code />}
          </dl>
          <div class="samples" role="group" aria-label="Samples">
            {Array.from(
              { length: Math.max(...runs.map(({ manifest }) => manifest.settings.samples)) },
              (_, number) => (
                <SampleButton
                  key={number}
                  number={number + 1}
                  marks={[outcomeOf(left.get(number)), outcomeOf(right.get(number))]}
                  chosen={number === sample}
                  onClick={() => pin(number)}
                />
              ),
            )}
          </div>
          <div class="sides">
            {[left.get(sample), right.get(sample)].map((result, side) => (
              <section
                key={side}
                class="side"
                aria-label={side ? "Run B" : "Run A"}
                style={{ "--view": `var(${views[view].color})` }}
              >
                <header>
                  <h2>
                    {side ? "B" : "A"}: {runs[side]?.label}
                  </h2>
                  <GradeLine mark={outcomeOf(result)} reason={result?.error ?? finalGrade(result)?.reason} />
                </header>
                <Conversation turns={result?.turns ?? []} markdown writing={false} />
              </section>
            ))}
          </div>
        </>
      )}
    </>
  );
}
