import { useEffect } from "preact/hooks";
import type { Key, ShownRun } from "../../server/protocol";
import { plural } from "../../server/units";
import { Loading } from "../Banner";
import { store, useStored } from "../host";
import { Overview } from "./Overview";
import { RunBanner } from "./RunBanner";
import { pairWith } from "./samples";
import { SideBySide } from "./SideBySide";
import { TaskNavigation } from "./TaskNavigation";
import { send, useRun } from "./useRun";

export function RunPage() {
  const { run, activity, conversations, live } = useRun();
  // Undefined until the user chooses, and false for the overview.
  const [chosen, setChosen] = useStored<string | false | undefined>("task", undefined);
  const task = chosen === false ? undefined : (chosen ?? run?.only);
  useEffect(() => send({ type: "show", task }), [task]);
  if (!run) return <Loading what="the run" />;

  function open(name: string | false, at?: Key) {
    store("task scroll", 0);
    store("sample", at?.sample);
    if (at && run?.report) store("pair", pairWith(at.view, run.report.manifest.settings.views));
    setChosen(name);
  }

  const { report } = run;
  const loaded = conversations?.task === task ? conversations : undefined;
  return (
    <>
      {report && task !== undefined ? (
        <TaskNavigation report={report} task={task} onOpen={open} />
      ) : (
        <Heading run={run} />
      )}
      <RunBanner report={report} activity={activity} />
      {report && task === undefined && <Overview report={report} onOpen={open} />}
      {report && task !== undefined && !loaded && activity?.state !== "failed" && (
        <Loading what="the conversations" />
      )}
      {report && loaded && (
        <SideBySide
          key={task}
          settings={report.manifest.settings}
          conversations={loaded}
          live={Object.values(live)}
          playing={activity?.state === "working"}
        />
      )}
    </>
  );
}

function Heading({ run: { source, model, report } }: { run: ShownRun }) {
  const facts = report
    ? [
        model,
        ...(report.manifest.promptName ? [report.manifest.promptName] : []),
        `${plural(report.manifest.taskCount, "task")} × ${plural(report.manifest.settings.samples, "sample")}`,
      ]
    : [model];
  return (
    <header class="heading">
      <h1>{source}</h1>
      <span class="muted">{facts.join(" · ")}</span>
      {report && report.state !== "running" && (
        <div class="actions">
          <button class="quiet" onClick={() => send({ type: "regrade" })}>
            Grade Again…
          </button>
          <button class="quiet" onClick={() => send({ type: "compare" })}>
            Compare…
          </button>
          <button class="quiet" onClick={() => send({ type: "export" })}>
            Export…
          </button>
        </div>
      )}
    </header>
  );
}
