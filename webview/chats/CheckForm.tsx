import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CheckKind, Expect } from "../../server/protocol";
import { asChecks, CheckEditor, type Checks } from "../authoring/CheckEditor";
import { flushFields, Note } from "../authoring/Field";
import { failureOf } from "../host";
import type { ChatProps } from "./ChatPane";
import { ask } from "./state/link";

const LONGEST_SUMMARY = 160;
const NO_TEXTS = "[]";

export function CheckSummary({ expect }: { expect: Expect }) {
  const isSentence = Object.keys(expect).length === 1 && expect.rubric;
  const text = isSentence || JSON.stringify(expect);
  const cut = text.length > LONGEST_SUMMARY ? `${text.slice(0, LONGEST_SUMMARY)}…` : text;
  return isSentence ? <q>{cut}</q> : <span class="code">{cut}</span>;
}

/** Asks what a good ending is, and starts blame. */
export function CheckForm({ desk, inspection }: ChatProps) {
  const { rubric, ...exact } = inspection.expect ?? {};
  const form = useRef<HTMLElement>(null);
  const sentence = useRef<HTMLInputElement>(null);
  // The commonest check stands ready where there is none.
  const checks = useRef<Checks>(Object.keys(exact).length > 0 ? asChecks(exact) : { contains: NO_TEXTS });
  const [, setDrawn] = useState(checks.current);
  const [kinds, setKinds] = useState<CheckKind[]>([]);
  const [problem, setProblem] = useState<string>();
  useLayoutEffect(() => {
    sentence.current?.focus();
    void desk.attempt(async () => setKinds(await ask("tasks/checks", null)));
  }, []);

  function change(key: string, json: string | undefined) {
    const entries = Object.entries({ ...checks.current, [key]: json });
    checks.current = Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Checks;
    setDrawn(checks.current);
  }

  async function start() {
    flushFields();
    // A field that cannot be read says so once it has been drawn again.
    await new Promise((resolve) => setTimeout(resolve));
    if (form.current?.querySelector("[aria-invalid=true]")) return;
    const judged = asChecks(sentence.current?.value.trim() ? { rubric: sentence.current.value.trim() } : {});
    const fields = Object.entries({ ...checks.current, ...judged })
      .filter(([, json]) => json !== NO_TEXTS)
      .map(([key, json]) => `${JSON.stringify(key)}:${json}`);
    try {
      desk.blame(fields.length > 0 ? await ask("inspect/check", { text: `{${fields.join()}}` }) : undefined);
    } catch (error) {
      setProblem(failureOf(error).message);
    }
  }

  function onKeyDown({ key, ctrlKey, metaKey, target, isComposing }: KeyboardEvent) {
    if (isComposing) return;
    if (key === "Enter" && (ctrlKey || metaKey || target === sentence.current)) void start();
    if (key === "Escape" && target === sentence.current) inspection.askCheck(false);
  }

  return (
    <section ref={form} class="finding check-form" aria-label="Blame" onKeyDown={onKeyDown}>
      <h2>What does a good last reply look like?</h2>
      <label>
        <span class="remark">Say it in a sentence, for a model to judge</span>
        <input
          ref={sentence}
          type="text"
          defaultValue={rubric}
          placeholder="It orders a chair, and not a sofa."
        />
      </label>
      <div>
        <span class="remark">Or check it exactly, which is faster and surer</span>
        {kinds.length > 0 && (
          <CheckEditor
            kinds={kinds.filter(({ key }) => key !== "rubric")}
            checks={checks.current}
            onChange={change}
          />
        )}
      </div>
      {problem && <Note severity="error" message={problem} />}
      <div class="line wraps">
        <button class="primary" onClick={() => void start()}>
          Find the Reply
        </button>
        <button onClick={() => inspection.askCheck(false)}>Cancel</button>
        <p class="remark">The model writes the ending many times, with and without each earlier reply.</p>
      </div>
    </section>
  );
}
