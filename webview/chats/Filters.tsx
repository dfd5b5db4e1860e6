import { useRef } from "preact/hooks";
import type { ChatFilter, ChatList } from "../../server/protocol";
import { whole } from "../format";
import type { Desk } from "./state/desk";

const TYPING_PAUSE_MS = 150;

export function Filters({ desk, list }: { desk: Desk; list: ChatList }) {
  const { filter } = desk.library;
  const narrow = (change: ChatFilter) => void desk.attempt(() => desk.library.narrow(change));
  const pause = useRef<number | undefined>(undefined);
  const used = list.labels.filter(
    ({ label, chats, suggested }) => chats + suggested > 0 || label === filter.label,
  );
  return (
    <div class="filters">
      <input
        type="search"
        placeholder="Search the chats"
        aria-label="Search the chats"
        defaultValue={filter.search}
        onInput={({ currentTarget: { value } }) => {
          clearTimeout(pause.current);
          pause.current = window.setTimeout(() => narrow({ search: value || undefined }), TYPING_PAUSE_MS);
        }}
        onKeyDown={({ key }) => {
          if (key === "Enter" || key === "ArrowDown") document.querySelector<HTMLElement>(".rows")?.focus();
        }}
      />
      <div class="facets" role="group" aria-label="Filters">
        <button
          aria-pressed={!!filter.failed}
          onClick={() => narrow({ failed: !filter.failed || undefined })}
        >
          failed
        </button>
        <button
          aria-pressed={!!filter.unlabelled}
          onClick={() => narrow({ unlabelled: !filter.unlabelled || undefined })}
        >
          unlabelled <b>{whole(list.unlabelled)}</b>
        </button>
        {(filter.suggested ?? list.labels.some(({ suggested }) => suggested > 0)) && (
          <button
            aria-pressed={!!filter.suggested}
            onClick={() => narrow({ suggested: !filter.suggested || undefined })}
          >
            suggested
          </button>
        )}
        {used.map(({ label, chats, suggested }) => (
          <button
            key={label}
            aria-pressed={filter.label === label}
            title={`Given to ${whole(chats)}, and suggested for ${whole(suggested)} more`}
            onClick={() => narrow({ label: filter.label === label ? undefined : label })}
          >
            {label} <b>{whole(chats)}</b>
            {suggested > 0 && <span class="muted">, {whole(suggested)} suggested</span>}
          </button>
        ))}
        {(["source", "model"] as const).map((facet) => {
          const values = list[`${facet}s`];
          return (
            (values.length > 1 || filter[facet] !== undefined) && (
              <select
                key={facet}
                aria-label={facet}
                value={filter[facet] ?? ""}
                onChange={({ currentTarget: { value } }) => narrow({ [facet]: value || undefined })}
              >
                <option value="">any {facet}</option>
                {values.map((value) => (
                  <option key={value}>{value}</option>
                ))}
              </select>
            )
          );
        })}
      </div>
    </div>
  );
}
