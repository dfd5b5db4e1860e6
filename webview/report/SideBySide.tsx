import { useMemo } from "preact/hooks";
import type { LiveTurn, Manifest, Result, TaskConversations, ViewName } from "../../server/protocol";
import { Conversation } from "../conversation/Conversation";
import { GradeLine, type Mark, markOf } from "../conversation/Grade";
import { useStored, useStoredScroll } from "../host";
import { Played } from "./Played";
import { defaultPair, finalGrade, mostTelling, samplesOf } from "./samples";
import { send } from "./useRun";
import { views } from "./views";

interface Props {
  settings: Manifest["settings"];
  conversations: TaskConversations;
  live: LiveTurn[];
  playing: boolean;
}

export function SideBySide({ settings, conversations: { system, expect, results }, live, playing }: Props) {
  useStoredScroll("task scroll");
  const [pair, setPair] = useStored("pair", defaultPair(settings.views));
  const [pinned, pin] = useStored<number | undefined>("sample", undefined);
  const [markdown, setMarkdown] = useStored("markdown", true);
  const [left, right] = useMemo(
    () => [samplesOf(results, pair[0]), samplesOf(results, pair[1])] as const,
    [results, pair],
  );
  const telling = useMemo(() => mostTelling(left, right), [left, right]);
  // Text that is being read must not be swapped for another sample's.
  const sample = pinned ?? (live.length > 0 ? 0 : telling);

  const side = (index: 0 | 1, result: Result | undefined) => (
    <Side
      view={pair[index]}
      choices={settings.views}
      onChoose={(view) => setPair(index ? [pair[0], view] : [view, pair[1]])}
      result={result}
      live={live.filter((turn) => turn.view === pair[index] && turn.sample === sample)}
      playing={playing}
      markdown={markdown}
    />
  );
  return (
    <>
      <dl class="brief">
        {system && <Fact term="System prompt" text={system} />}
        {expect && <Fact term="Check" text={expect} code />}
      </dl>
      <div class="heading">
        <div class="samples" role="group" aria-label="Samples">
          {Array.from({ length: settings.samples }, (_, index) => (
            <SampleButton
              key={index}
              number={index + 1}
              marks={[left, right].slice(0, settings.views.length).map((one) => outcomeOf(one.get(index)))}
              chosen={index === sample}
              onClick={() => pin(index)}
            />
          ))}
        </div>
        <label class="actions muted">
          <input type="checkbox" checked={markdown} onChange={() => setMarkdown(!markdown)} /> Render Markdown
        </label>
      </div>
      <div class="sides">
        {side(0, left.get(sample))}
        {settings.views.length > 1 && side(1, right.get(sample))}
      </div>
    </>
  );
}

export function Fact({ term, text, code }: { term: string; text: string; code?: boolean }) {
  return (
    <>
      <dt class="muted">{term}</dt>
      <dd class={code ? "plain code" : "plain"} tabIndex={0}>
        {text}
      </dd>
    </>
  );
}

export function outcomeOf(result: Result | undefined): Mark {
  if (!result) return { kind: "none", symbol: "·", word: "Not played yet" };
  if (result.error !== undefined) return { kind: "error", symbol: "!", word: "Error" };
  const grade = finalGrade(result);
  return grade ? markOf(grade) : { kind: "none", symbol: "–", word: "No check" };
}

export function SampleButton(props: { number: number; marks: Mark[]; chosen: boolean; onClick: () => void }) {
  const { number, marks, chosen, onClick } = props;
  const label = `Sample ${number}: ${marks.map(({ word }) => word).join(", ")}`;
  return (
    <button class="quiet" aria-pressed={chosen} aria-label={label} title={label} onClick={onClick}>
      Sample {number}
      {marks.map(({ kind, symbol }, index) => (
        <span key={index} class={`mark ${kind}`}>
          {symbol}
        </span>
      ))}
    </button>
  );
}

interface SideProps {
  view: ViewName;
  choices: ViewName[];
  onChoose: (view: ViewName) => void;
  result: Result | undefined;
  live: LiveTurn[];
  playing: boolean;
  markdown: boolean;
}

function Side({ view, choices, onChoose, result: saved, live, playing, markdown }: SideProps) {
  // An error that is being retried gives way to the new text.
  const result = saved?.error !== undefined && live.length > 0 ? undefined : saved;
  const waiting: Mark = {
    kind: "none",
    symbol: "…",
    word: live.length > 0 ? "Writing" : "Waiting for the model",
  };
  const { title, meaning, color } = views[view];
  return (
    <section class="side" aria-label={title} style={{ "--view": `var(${color})` }}>
      <header>
        <select
          aria-label="View"
          value={view}
          onChange={({ currentTarget }) => onChoose(currentTarget.value as ViewName)}
        >
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {views[choice].title}
            </option>
          ))}
        </select>
        {result && result.turns.length > 0 && (
          <button
            class="quiet"
            title="Open this conversation in the inspector, to find the reply that did it"
            onClick={() =>
              send({ type: "inspect", conversation: { task: result.task, view, sample: result.sample } })
            }
          >
            Inspect
          </button>
        )}
        <p class="muted">
          {meaning}
          {result?.sameAs && ` For this task it is the same as ${views[result.sameAs].title.toLowerCase()}.`}
        </p>
        <GradeLine
          mark={!result && playing ? waiting : outcomeOf(result)}
          reason={result?.error ?? finalGrade(result)?.reason}
        />
      </header>
      {result ? (
        <Played result={result} markdown={markdown} />
      ) : (
        <Conversation turns={live} markdown={markdown} writing />
      )}
    </section>
  );
}
