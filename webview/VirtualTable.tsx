import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { store, stored, useStored } from "./host";

export interface Column<Row> {
  title: string;
  hint?: string;
  class: string;
  cell: (row: Row) => ComponentChildren;
}

interface Props<Row> {
  /** Names the table for screen readers, and its stored position. */
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  onOpen?: (row: Row) => void;
}

const ROW_HEIGHT = 28;
const VISIBLE_ROWS = 14;
const SPARE_ROWS = 10;

/** A table that draws only the rows in view, so that its length costs nothing. */
export function VirtualTable<Row extends { name: string }>({ label, rows, columns, onOpen }: Props<Row>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(() => stored(`${label} top`, 0));
  // By name, since rows change places while a run fills in.
  const [cursorName, setCursorName] = useStored(`${label} cursor`, "");
  const cursor = Math.max(
    0,
    rows.findIndex(({ name }) => name === cursorName),
  );
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, top);
    // Coming back from a row, the keyboard goes on where it was.
    if (onOpen && cursorName && document.hasFocus()) scroller.current?.focus({ preventScroll: true });
  }, []);

  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: VISIBLE_ROWS,
      PageUp: -VISIBLE_ROWS,
      End: Infinity,
      Home: -Infinity,
      Enter: 0,
    };
    const move = moves[event.key];
    if (move === undefined) return;
    const index = Math.min(Math.max(cursor + move, 0), rows.length - 1);
    const row = rows[index];
    if (!row) return;
    event.preventDefault();
    setCursorName(row.name);
    const highest = index * ROW_HEIGHT;
    scroller.current?.scrollTo(
      0,
      Math.min(highest, Math.max(top, highest - (VISIBLE_ROWS - 1) * ROW_HEIGHT)),
    );
    if (event.key === "Enter") onOpen?.(row);
  }

  const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT), rows.length - VISIBLE_ROWS) - SPARE_ROWS);
  const drawn = rows.slice(first, first + VISIBLE_ROWS + 2 * SPARE_ROWS);
  const height = (rowCount: number) => `${rowCount * ROW_HEIGHT}px`;
  return (
    <div
      ref={scroller}
      class={onOpen ? "grid opens" : "grid"}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={
        cursor >= first && cursor < first + drawn.length ? `${label}-${cursor}` : undefined
      }
      style={{ maxHeight: height(VISIBLE_ROWS + 1), "--row-height": height(1) }}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop } }) => {
        store(`${label} top`, scrollTop);
        setTop(scrollTop);
      }}
    >
      <div class="grid-row grid-head" role="row" aria-rowindex={1}>
        {columns.map((column) => (
          <span key={column.title} role="columnheader" class={column.class} title={column.hint}>
            {column.title}
          </span>
        ))}
      </div>
      <div role="rowgroup" style={{ height: height(rows.length), paddingTop: height(first) }}>
        {drawn.map((row, offset) => (
          <div
            key={row.name}
            id={`${label}-${first + offset}`}
            class="grid-row"
            role="row"
            aria-rowindex={first + offset + 2}
            aria-selected={first + offset === cursor}
            onClick={() => {
              setCursorName(row.name);
              onOpen?.(row);
            }}
          >
            {columns.map((column) => (
              <span key={column.title} role="gridcell" class={column.class}>
                {column.cell(row)}
              </span>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
