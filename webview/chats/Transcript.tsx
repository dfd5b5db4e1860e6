import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Target } from "../../server/protocol";
import { Beside, hasBeside } from "./Beside";
import type { ChatProps } from "./ChatPane";
import { TraceResult } from "./HeatPanel";
import { rangeOf, spanOf } from "./spans";
import { Turn } from "./Turn";

const byMessage = <Item extends { message: number }>(items: Item[] | undefined) =>
  new Map(items?.map((item) => [item.message, item]));

const textOf = (message: number) =>
  document.querySelector(`#message-${message} .original > .message > .text`);

/** The part that scrolls: `children`, and then the messages. */
export function Transcript({ desk, inspection, children }: ChatProps & { children: ComponentChildren }) {
  const { opened, blame, trace, heatShown } = inspection;
  const { messages } = opened.chat;
  const heat = heatShown && inspection.heat?.state === "scored" ? inspection.heat : undefined;
  const effects = useMemo(() => byMessage(blame?.turns), [blame]);
  const heats = useMemo(() => byMessage(heat?.replies), [heat]);
  const source = heat && trace?.origin?.state === "traced" ? trace.origin.source : null;
  const scroller = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const { message } = desk.revealed;
    if (message === undefined) scroller.current?.scrollTo(0, 0);
    else document.getElementById(`message-${message}`)?.scrollIntoView({ block: "nearest" });
  }, [desk.revealed]);

  // When a field closes, the arrow keys go back to scrolling.
  useLayoutEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body)
      scroller.current?.focus({ preventScroll: true });
  });

  // Highlights lie over the text without changing it, so they work on Markdown and on the heat map alike.
  useLayoutEffect(() => {
    const highlight = (targets: Target[]) =>
      new Highlight(
        ...targets.flatMap(({ message = -1, span }) => {
          const element = span && textOf(message);
          return element ? [rangeOf(element, messages[message]?.content ?? "", span)] : [];
        }),
      );
    CSS.highlights.set(
      "annotated",
      highlight([...inspection.annotations.values()].flat().filter(({ suggested }) => !suggested)),
    );
    CSS.highlights.set("targeted", highlight([desk.target]));
  }, [inspection.annotations, desk.target, desk.layout, heat, inspection.changes.size]);

  function onPointerUp({ target }: PointerEvent) {
    if (!(target instanceof Element) || target.closest("button, textarea, .beside, .finding, .traced"))
      return;
    const selection = getSelection();
    const range = selection?.isCollapsed === false ? selection.getRangeAt(0) : undefined;
    const row = (range?.startContainer.parentElement ?? target).closest<HTMLElement>("[data-message]");
    if (!row) return desk.select({});
    const message = Number(row.dataset.message);
    const element = textOf(message);
    const span = range && element ? spanOf(element, messages[message]?.content ?? "", range) : undefined;
    desk.select({ message, span });
  }

  return (
    <div
      ref={scroller}
      class={blame || heat ? "transcript with-margin" : "transcript"}
      role="region"
      aria-label="Conversation"
      tabIndex={0}
      onPointerUp={onPointerUp}
    >
      {children}
      <ol>
        {messages.map((message, index) => {
          const reply = inspection.replies.get(index);
          return (
            <Turn
              key={index}
              desk={desk}
              inspection={inspection}
              index={index}
              message={message}
              reply={reply}
              marked={desk.target.message === index}
              markdown={desk.layout.markdown}
              annotations={inspection.annotations.get(index)}
              changes={reply && inspection.changes.get(reply.turn)}
              effect={effects.get(index)}
              heat={heats.get(index)}
              culprit={reply !== undefined && blame?.culprit === reply.turn}
              regenerated={reply !== undefined && inspection.regenerations.has(reply.turn)}
              source={reply?.turn === source}
              beside={
                reply &&
                hasBeside(inspection, reply.turn) && (
                  <Beside desk={desk} inspection={inspection} reply={reply} />
                )
              }
              below={
                heat &&
                trace?.reply.message === index && (
                  <TraceResult desk={desk} trace={trace} text={message.content} />
                )
              }
            />
          );
        })}
      </ol>
    </div>
  );
}
