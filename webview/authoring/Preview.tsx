import type { ShownTask, ViewName } from "../../server/protocol";
import { Message } from "../conversation/Message";
import { views } from "../report/views";
import { Section } from "./TaskFields";

interface Props {
  preview: ShownTask["preview"];
  view: ViewName;
  onView: (view: ViewName) => void;
}

export function Preview({ preview, view, onView }: Props) {
  const { system, turns = [], tools = [] } = preview ?? {};
  const isRewritten = view === "consolidated";
  const after = (turn: number) => {
    if (turn < turns.length - 1) return "The model replies, and reads that reply from here on.";
    return isRewritten
      ? "The model rewrites these turns as one prompt, and answers that."
      : "The model's reply to this is graded.";
  };
  return (
    <Section title="What the model is sent" hint={views[view].meaning}>
      <div class="form-tags" role="group" aria-label="View">
        {(Object.keys(views) as ViewName[]).map((name) => (
          <button key={name} class="quiet" aria-pressed={name === view} onClick={() => onView(name)}>
            {views[name].title}
          </button>
        ))}
      </div>
      {!preview && <p class="muted">A task with an error is not run.</p>}
      {system && <Message speaker="system" label="System" text={system} />}
      {tools.length > 0 && <Message speaker="system" label="Tools" text={tools.join(", ")} />}
      {turns.map((text, turn) => (
        <div key={turn} class="check-value">
          <Message speaker="user" label={turns.length > 1 ? `User · turn ${turn + 1}` : "User"} text={text} />
          {(!isRewritten || turn === turns.length - 1) && <p class="muted hint">↳ {after(turn)}</p>}
        </div>
      ))}
    </Section>
  );
}
