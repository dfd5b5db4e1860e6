import type { Message as Said, ShownLesson } from "../../server/protocol";
import { Message } from "../conversation/Message";
import { useStored } from "../host";

const branches = { middle: "Middle turn", answer: "Answer", preservation: "Preservation" };
const speakers = { system: "System", user: "User", assistant: "Model" };

/** One reply that was trained on, with what the student and the teacher each saw before it. */
export function Sample({ lessons, weighted }: { lessons: ShownLesson[]; weighted: boolean }) {
  const [branch, setBranch] = useStored<ShownLesson["branch"]>("branch", "answer");
  const lesson = lessons.find((each) => each.branch === branch) ?? lessons[0];
  if (!lesson) return null;
  return (
    <section class="sample" aria-label="Sample rollout">
      <div class="heading">
        <h2>A sample from the latest step</h2>
        <span class="muted">
          Both read the same reply, and the student is moved towards the teacher. Pull δ{" "}
          {lesson.delta.toFixed(2)}
          {weighted && ` · weight w ${lesson.weight.toFixed(2)}`}
        </span>
        <div class="actions">
          {lessons.map((each) => (
            <button
              key={each.branch}
              class="quiet"
              aria-pressed={each === lesson}
              onClick={() => setBranch(each.branch)}
            >
              {branches[each.branch]}
            </button>
          ))}
        </div>
      </div>
      <div class="sides">
        <Side title="The student saw" kind="student" context={lesson.student} reply={lesson.reply} />
        <Side title="The teacher saw" kind="teacher" context={lesson.teacher} reply={lesson.reply} />
      </div>
    </section>
  );
}

function Side({
  title,
  kind,
  context,
  reply,
}: {
  title: string;
  kind: string;
  context: Said[];
  reply: string;
}) {
  return (
    <section class={`side ${kind}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      <div class="conversation">
        {context.map(({ role, content }, index) => (
          <Message key={index} speaker={role} label={speakers[role]} text={content} />
        ))}
        <Message speaker="assistant" label="The student's reply" text={reply} />
      </div>
    </section>
  );
}
