import { plural, shortModel } from "../../server/units";
import { Banner } from "../Banner";
import { whole } from "../format";
import { Annotations } from "./Annotations";
import { BlamePanel } from "./BlamePanel";
import { Dock } from "./Dock";
import { HeatPanel } from "./HeatPanel";
import type { Desk } from "./state/desk";
import type { Inspection } from "./state/inspection";
import { ask, keyOf } from "./state/link";
import { Transcript } from "./Transcript";

export interface ChatProps {
  desk: Desk;
  inspection: Inspection;
}

export function ChatPane(props: ChatProps) {
  const { desk, inspection } = props;
  const error = inspection.opened.run?.error;
  return (
    <>
      <Heading {...props} />
      {inspection.heatShown && <HeatPanel {...props} />}
      <Transcript key={keyOf(inspection.ref)} {...props}>
        <Annotations desk={desk} annotations={inspection.annotations.get(undefined)} />
        {error && <Banner kind="failed" text={`This conversation ended in an error. ${error}`} />}
        <BlamePanel {...props} />
      </Transcript>
      <Dock {...props} />
    </>
  );
}

function Heading({ desk, inspection }: ChatProps) {
  const { ref, opened, replies } = inspection;
  const { chat } = opened;
  const { list } = desk.library;
  const title =
    "task" in ref
      ? ref.task
      : (chat.title ?? chat.messages.find(({ role }) => role === "user")?.content.slice(0, 200) ?? chat.id);
  const facts = [
    chat.source,
    "sample" in ref && `sample ${ref.sample + 1}`,
    chat.model && `written by ${chat.model}`,
    chat.time?.slice(0, 10),
    plural(chat.messages.length, "message"),
  ];
  return (
    <header class="chat-heading">
      <div class="line">
        <button
          class="bare"
          aria-label="List of chats"
          aria-expanded={desk.layout.list}
          title="Hide or show the list (f)"
          onClick={() => desk.toggle("list")}
        >
          ☰
        </button>
        <h1 title={`${title}\n${chat.id}`}>{title}</h1>
        {typeof list?.position === "number" && (
          <span class="muted number">
            {whole(list.position + 1)} of {whole(list.matching)}
          </span>
        )}
        <button
          class="bare"
          aria-label="Previous chat"
          title="Previous chat (←)"
          onClick={() => desk.act(() => desk.step("previous"))}
        >
          ←
        </button>
        <button
          class="bare"
          aria-label="Next chat"
          title="Next chat (→)"
          onClick={() => desk.act(() => desk.step("next"))}
        >
          →
        </button>
      </div>
      <p class="facts">{facts.filter(Boolean).join(" · ")}</p>
      <div class="line wraps">
        <button
          class={(inspection.blame ?? inspection.blaming) || inspection.askingCheck ? "quiet" : "primary"}
          disabled={replies.size < 2}
          title={
            replies.size < 2 ? "Blame needs two replies or more." : "Find the reply where it went wrong (b)"
          }
          onClick={() => desk.askCheck()}
        >
          Blame a Reply
        </button>
        <button
          class="quiet"
          aria-pressed={inspection.heatShown}
          title="See which words the earlier replies pushed (h)"
          onClick={() => desk.toggleHeat()}
        >
          Heat Map
        </button>
        <button class="quiet" title="Turn this chat into a test (t)" onClick={() => desk.makeTasks([ref])}>
          Make a Task
        </button>
        <Model desk={desk} />
      </div>
    </header>
  );
}

function Model({ desk }: { desk: Desk }) {
  const { setup } = desk;
  if (!setup) return null;
  return setup.trusted ? (
    <button
      class="bare model"
      title={`${setup.model} regenerates, blames and scores. Click to change it.`}
      onClick={() => void desk.attempt(() => desk.chooseModel())}
    >
      Model: <strong>{shortModel(setup.model)}</strong> ▾
    </button>
  ) : (
    <button
      class="bare model"
      title="Manage the workspace's trust"
      onClick={() => void ask("inspector/mend", { remedy: "trust" })}
    >
      Restricted Mode: no model runs
    </button>
  );
}
