// The heat map: its legend, each reply's tokens and figures, and where a span came from.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CannotScore, Heat, ReplyHeat } from "../../server/protocol";
import { shortModel } from "../../server/units";
import { Banner } from "../Banner";
import { signed } from "../format";
import type { ChatProps } from "./ChatPane";
import type { Desk } from "./state/desk";
import type { Trace } from "./state/inspection";
import { WorkStatus } from "./WorkStatus";

const HOTTEST = 3;
/** In nats. A token is e to that power times likelier with the earlier replies than without. */
const levels = [
  { from: 4.6, name: "heat-3", says: "100× likelier" },
  { from: 2.3, name: "heat-2", says: "10×" },
  { from: 0.69, name: "heat-1", says: "2×" },
  { from: -0.69, name: undefined, says: "as likely" },
  { from: -Infinity, name: "heat-cold", says: "less likely" },
];

const levelOf = (heat: number) => levels.find(({ from }) => heat >= from)?.name;

const visible = (token: string) => token.trim() || token.replaceAll("\n", "↵").replace(/\s/g, "␣");

export function HeatPanel({ desk, inspection: { heat, heating } }: ChatProps) {
  return (
    <section class="legend-bar" aria-label="Heat map">
      <WorkStatus work={heating} doing="Scoring each reply with and without the earlier ones" />
      {heat?.state === "cannot-score" && <SwitchToEngine desk={desk} refusal={heat} />}
      {heat?.state === "scored" && <Legend desk={desk} heat={heat} />}
    </section>
  );
}

function SwitchToEngine({ desk, refusal }: { desk: Desk; refusal: CannotScore }) {
  return (
    <Banner kind="stopped" text={refusal.message}>
      {refusal.engineModels.slice(0, 1).map(({ model, detail }) => (
        <button
          key={model}
          class="primary"
          title={`${model}: ${detail}`}
          onClick={() => desk.measureHeat(model)}
        >
          Score with {shortModel(model)} on the Engine
        </button>
      ))}
      <button onClick={() => void desk.attempt(async () => (await desk.chooseModel()) && desk.measureHeat())}>
        Choose Another Model…
      </button>
    </Banner>
  );
}

function Legend({ desk, heat }: { desk: Desk; heat: Heat }) {
  return (
    <>
      <div class="line wraps">
        <p>Earlier replies made a word</p>
        <ul class="scale" aria-label="Legend">
          {levels.toReversed().map(({ name, says }) => (
            <li key={says} class={name}>
              {says}
            </li>
          ))}
        </ul>
      </div>
      <details class="remark">
        <summary>Select any text to see which reply it came from. What are δ and w?</summary>
        <p>
          Each reply is scored with and without the replies before it. A token's push is the difference, in
          nats: 2.3 nats is ten times likelier. <b>δ</b> is the mean push on a reply's tokens. <b>w</b> is the
          weight that MAIGO's paper gives the reply in training: 0.5 is usual for this chat, and near 0 means
          that history wrote it.
        </p>
        <p>
          Scored by {shortModel(heat.model)}.{" "}
          <button class="link" onClick={() => desk.measureHeat()}>
            Score again
          </button>
        </p>
      </details>
      {heat.notes.map((note) => (
        <p key={note} class="caveat">
          {note}
        </p>
      ))}
    </>
  );
}

export function HeatText({ text, heat: { tokens } }: { text: string; heat: ReplyHeat }) {
  let written = 0;
  const pieces = tokens.flatMap(({ start, end, heat }) => {
    const level = levelOf(heat);
    if (!level) return [];
    const before = text.slice(written, start);
    written = end;
    return [
      before,
      <span key={start} class={level} title={`${signed(heat, 1)} nats`}>
        {text.slice(start, end)}
      </span>,
    ];
  });
  return [...pieces, text.slice(written)];
}

export function HeatFigures({ desk, text, heat }: { desk: Desk; text: string; heat: ReplyHeat }) {
  const { message, delta, weight, tokens } = heat;
  const hottest = tokens
    .filter((token) => token.heat > 0 && levelOf(token.heat))
    .sort((a, b) => b.heat - a.heat)
    .slice(0, HOTTEST);
  return (
    <div class="heat-figures">
      <p>
        <span title="The mean push of the earlier replies on this one's tokens, in nats">
          push δ <b>{signed(delta, 2)}</b>
        </span>
        {weight !== null && (
          <span title="The weight that MAIGO's paper gives this reply in training. 0.5 is usual.">
            weight w <b>{weight.toFixed(2)}</b>
          </span>
        )}
      </p>
      {hottest.length > 0 && (
        <ol aria-label="Hottest tokens">
          {hottest.map(({ start, end, heat: nats }) => (
            <li key={start}>
              <button
                class="bare"
                title="See which reply it came from"
                onClick={() => desk.select({ message, span: { start, end } })}
              >
                <span class={levelOf(nats)}>{visible(text.slice(start, end))}</span>
                <span class="number">{signed(nats, 1)}</span>
              </button>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}

export function TraceResult({ desk, trace, text }: { desk: Desk; trace: Trace; text: string }) {
  const { origin, span, work } = trace;
  const section = useRef<HTMLElement>(null);
  useLayoutEffect(() => section.current?.scrollIntoView({ block: "nearest" }), [trace, origin]);
  const quote = text.slice(span.start, span.end).trim().slice(0, 60);
  const strongest =
    origin?.state === "traced" ? origin.replies.toSorted((a, b) => b.push - a.push).slice(0, 5) : [];
  return (
    <section ref={section} class="traced" aria-label="Origin">
      <WorkStatus work={work} doing={`Finding where “${quote}” came from`} />
      {origin?.state === "cannot-score" && <SwitchToEngine desk={desk} refusal={origin} />}
      {origin?.state === "traced" && (
        <>
          <p>{origin.verdict}</p>
          <div class="line wraps">
            {strongest.map(({ turn, message, push }) => (
              <button
                key={turn}
                class="quiet"
                title="What the span loses without this reply"
                onClick={() => desk.pointAt({ message })}
              >
                Reply {turn} <span class="muted">{signed(push, 1)} nats</span>
              </button>
            ))}
          </div>
        </>
      )}
    </section>
  );
}
