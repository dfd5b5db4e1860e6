// Small pieces that several pages share.
import type { ComponentChildren } from "preact";

export const Notes = ({ notes }: { notes: string[] }) =>
  notes.length === 0 ? null : (
    <ul class="notes" aria-label="Notes">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );

/** A table that scrolls sideways, by keyboard too, where the page is too narrow for it. */
export const Table = (props: { label: string; class?: string; children: ComponentChildren }) => (
  <div class="scrolls" tabIndex={0}>
    <table class={props.class} aria-label={props.label}>
      {props.children}
    </table>
  </div>
);

/** A table's head: columns of text, and then columns of figures. */
export const Head = ({ texts, figures = [] }: { texts: string[]; figures?: ComponentChildren[] }) => (
  <thead>
    <tr>
      {[...texts, ...figures].map((title, column) => (
        <th key={column} scope="col" class={column < texts.length ? undefined : "number"}>
          {title}
        </th>
      ))}
    </tr>
  </thead>
);
