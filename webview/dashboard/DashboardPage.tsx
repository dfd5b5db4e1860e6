import type { Dashboard, Job, ToDashboard } from "../../server/protocol";
import { plural } from "../../server/units";
import { FailedPage, Loading } from "../Banner";
import { useShown, useStoredScroll } from "../host";
import { listen, send } from "./channel";
import { Curves, weighs } from "./Curves";
import { JobBanner } from "./JobBanner";
import { Outcome } from "./Outcome";
import { Sample } from "./Sample";

export function DashboardPage() {
  const shown = useShown<ToDashboard>({ send, listen });
  if (!shown) return <Loading what="the fine-tune" />;
  const { dashboard, failure } = shown;
  return dashboard ? (
    <Page dashboard={dashboard} failure={failure} />
  ) : (
    <FailedPage what="the fine-tune" why={failure?.message ?? ""} />
  );
}

function Page({ dashboard, failure }: Pick<ToDashboard, "failure"> & { dashboard: Dashboard }) {
  useStoredScroll("scroll");
  const { job, verdict, lessons } = dashboard;
  return (
    <>
      <header class="heading">
        <h1>Fine-tune on {job.source}</h1>
        <span class="muted">{job.choices.model}</span>
      </header>
      <JobBanner status={dashboard} failure={failure} />
      {verdict && <Outcome verdict={verdict} job={job} />}
      <Curves dashboard={dashboard} />
      {lessons.length > 0 && <Sample lessons={lessons} weighted={weighs(job.recipe)} />}
      <Provenance job={job} />
    </>
  );
}

function Provenance({ job: { created, choices, recipe, splits } }: { job: Job }) {
  const facts = [
    new Date(created).toLocaleString(),
    `${choices.preset} preset`,
    `${plural(recipe.steps, "step")} of ${plural(recipe.batch, "conversation")}`,
    `LoRA rank ${recipe.rank}`,
    `learning rate ${recipe.learningRate}`,
    `${splits.training} training, ${splits.validation} validation and ${splits.test} test tasks`,
    `seed ${choices.seed}`,
  ];
  return <footer class="muted">{facts.join(" · ")}</footer>;
}
