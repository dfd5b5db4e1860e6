import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChatList as List, ChatRow } from "../../server/protocol";
import { plural } from "../../server/units";
import { markOf } from "../conversation/Grade";
import { whole } from "../format";
import { views } from "../report/views";
import { Filters } from "./Filters";
import type { Desk } from "./state/desk";
import { ask, keyOf } from "./state/link";
import { WorkStatus } from "./WorkStatus";

const ROW_HEIGHT = 48;

interface Props {
  desk: Desk;
  list: List;
}

export function ChatList({ desk, list }: Props) {
  const { library } = desk;
  const ticked = library.selected.size;
  return (
    <nav class="library" aria-label="Chats" aria-busy={library.busy}>
      <Filters desk={desk} list={list} />
      <div class="tally">
        <label>
          <input
            type="checkbox"
            aria-label="Tick every chat in the list"
            checked={ticked > 0}
            indeterminate={ticked > 0 && ticked < list.matching}
            onChange={() => desk.act(() => (ticked > 0 ? library.untickAll() : library.tickRows()))}
          />
          {list.matching < list.total && `${whole(list.matching)} of `}
          {plural(list.total, "chat")}
        </label>
        <button
          class="bare"
          title="Export the annotations as CSV or JSONL"
          onClick={() => void desk.attempt(() => ask("inspector/export", null))}
        >
          Export…
        </button>
      </div>
      <Rows desk={desk} list={list} />
      <WorkStatus work={desk.suggesting} doing="Suggesting labels" />
      {ticked > 0 && (
        <div class="ticked">
          <p class="muted">{whole(ticked)} ticked</p>
          <button class="primary" onClick={() => desk.makeTasks(desk.chosen)}>
            Make Tasks from These Chats
          </button>
          <button onClick={() => desk.suggest(desk.chosen)}>Suggest Labels</button>
        </div>
      )}
    </nav>
  );
}

/** Draws only the rows in view, so that the list's length costs nothing. */
function Rows({ desk, list }: Props) {
  const { library } = desk;
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
    setTop(0);
    void desk.attempt(() => library.scrollTo(0));
  }, [library.filter]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || list.position === null) return;
    const highest = list.position * ROW_HEIGHT;
    element.scrollTo(
      0,
      Math.min(highest, Math.max(element.scrollTop, highest + ROW_HEIGHT - element.clientHeight)),
    );
  }, [list.position]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    desk.act(() => desk.step(event.key === "ArrowDown" ? "next" : "previous"));
  }

  if (list.matching === 0) return <p class="vacant">No chat matches.</p>;
  const first = Math.max(library.offset, Math.floor(top / ROW_HEIGHT) - 5);
  const count = Math.ceil(screen.height / ROW_HEIGHT) + 10;
  const rows = list.rows.slice(first - library.offset, first - library.offset + count);
  return (
    <div
      ref={scroller}
      class="rows"
      role="listbox"
      tabIndex={0}
      aria-label="Chats"
      aria-multiselectable
      aria-activedescendant={list.position === null ? undefined : `chat-${list.position}`}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop } }) => {
        setTop(scrollTop);
        void desk.attempt(() => library.scrollTo(scrollTop / ROW_HEIGHT));
      }}
    >
      <div style={{ height: `${list.matching * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {rows.map((row, offset) => (
          <Row key={first + offset} desk={desk} list={list} row={row} index={first + offset} />
        ))}
      </div>
    </div>
  );
}

function Row({ desk, list, row, index }: Props & { row: ChatRow; index: number }) {
  const { library } = desk;
  const { ref, title, turns, score, labels, suggested } = row;
  const mark = score === undefined ? undefined : markOf({ score });

  function onClick({ shiftKey, ctrlKey, metaKey, target }: MouseEvent) {
    if (shiftKey) desk.act(() => library.tickUpTo(index));
    else if (ctrlKey || metaKey || (target as Element).matches(".tick")) library.tick(ref, index);
    else desk.act(() => desk.open(ref));
  }

  return (
    <div
      id={`chat-${index}`}
      role="option"
      aria-current={library.current && keyOf(library.current) === keyOf(ref)}
      aria-checked={library.selected.has(keyOf(ref))}
      aria-posinset={index + 1}
      aria-setsize={list.matching}
      style={{ height: `${ROW_HEIGHT}px` }}
      onClick={onClick}
    >
      <span class="tick" title="Tick this chat. With Shift, all from the last one ticked." />
      <span class="title" title={title}>
        {"task" in ref ? ref.task : title}
      </span>
      {mark && (
        <span class={`mark ${mark.kind}`} role="img" aria-label={mark.word} title={mark.word}>
          {mark.symbol}
        </span>
      )}
      <span class="facts">
        {"view" in ref && `${views[ref.view].title} · sample ${ref.sample + 1} · `}
        {plural(turns, "turn")}
        {labels.map((label) => (
          <span key={label} class="tag">
            {label}
          </span>
        ))}
        {labels.length === 0 && suggested.length > 0 && (
          <span class="tag suggested" title={suggested.join(", ")}>
            {suggested.length} suggested
          </span>
        )}
      </span>
    </div>
  );
}
