import { useLayoutEffect, useState } from "preact/hooks";
import type { Imported, Skipped, ToInspector } from "../../server/protocol";
import { plural } from "../../server/units";
import { Banner, Loading } from "../Banner";
import { channel } from "../host";
import { ChatList } from "./ChatList";
import { ChatPane } from "./ChatPane";
import { Help } from "./Help";
import { onKey } from "./shortcuts";
import { Desk } from "./state/desk";
import { useRedraw } from "./state/link";
import { TaskReview } from "./TaskReview";

const MOST_SKIPPED = 200;

export function InspectorPage() {
  const [desk] = useState(() => new Desk());
  useRedraw();
  useLayoutEffect(() => {
    desk.refresh();
    channel<ToInspector, never>().listen(desk.refresh);
    addEventListener("keydown", (event) => onKey(desk, event));
  }, []);

  const { library, inspection, review, imported, failure } = desk;
  const unreadable = library.list?.skipped ?? [];
  return (
    <div class="inspector">
      {desk.layout.list && library.list && library.list.total > 0 && !review && (
        <ChatList desk={desk} list={library.list} />
      )}
      <div class="desk">
        <div class="news">
          {failure && (
            <Banner kind="failed" text={failure.message}>
              <button onClick={() => desk.act(desk.refresh)}>Reload</button>
            </Banner>
          )}
          {imported && <ImportNews imported={imported} onClose={() => desk.set({ imported: undefined })} />}
          {unreadable.length > 0 && (
            <SkippedList
              title={`${plural(unreadable.length, "line")} of this file cannot be read`}
              skipped={unreadable}
            />
          )}
        </div>
        {review && <TaskReview desk={desk} review={review} />}
        {!review && inspection && <ChatPane desk={desk} inspection={inspection} />}
        {!inspection &&
          !failure &&
          (library.list?.matching === 0 ? (
            <p class="vacant">
              {library.list.total === 0
                ? "There are no chats here yet. “Unlost: Import Chats” reads exports, logs and pasted text."
                : "Change the search or the filters to see a chat."}
            </p>
          ) : (
            <Loading what="the chats" />
          ))}
      </div>
      {desk.prompt === "help" && <Help onClose={() => desk.set({ prompt: undefined })} />}
    </div>
  );
}

function ImportNews({ imported, onClose }: { imported: Imported; onClose: () => void }) {
  const { chats, added, updated, skipped, otherFiles } = imported;
  const known = added < chats ? ` (${added} new, ${updated} updated)` : "";
  return (
    <section class="imported" aria-label="Import">
      <div>
        <p>
          Imported {plural(chats, "chat")}
          {known}.
          {otherFiles.length > 0 && (
            <span class="muted" title={otherFiles.slice(0, 20).join("\n")}>
              {" "}
              {plural(otherFiles.length, "other file")} held no chats.
            </span>
          )}
        </p>
        {skipped.length > 0 && <SkippedList title={`${skipped.length} skipped`} skipped={skipped} />}
      </div>
      <button class="bare" aria-label="Close" onClick={onClose}>
        ✕
      </button>
    </section>
  );
}

function SkippedList({ title, skipped }: { title: string; skipped: Skipped[] }) {
  const [shown, setShown] = useState(MOST_SKIPPED);
  return (
    <details class="skipped">
      <summary>{title}</summary>
      <ul>
        {skipped.slice(0, shown).map(({ where, reason }, index) => (
          <li key={index}>
            <span class="code">{where}</span> {reason}
          </li>
        ))}
        {skipped.length > shown && (
          <li>
            <button class="link" onClick={() => setShown(2 * shown)}>
              Show more
            </button>
          </li>
        )}
      </ul>
    </details>
  );
}
