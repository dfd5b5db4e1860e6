import { type ComponentType, render } from "preact";
import { AblationPage } from "./dashboard/AblationPage";
import { DashboardPage } from "./dashboard/DashboardPage";
import { RunPage } from "./report/RunPage";
import "./base.css";
import "./conversation/conversation.css";
import "./dashboard/dashboard.css";
import "./report/report.css";
import { authoringPages } from "./authoring/pages";
import { chatPages } from "./chats/pages";
import { comparisonPages } from "./comparison/pages";
import { shardingPages } from "./sharding/pages";

/** By the type of the tab that shows them. */
const pages: Record<string, ComponentType> = {
  "unlost.report": RunPage,
  "unlost.dashboard": DashboardPage,
  "unlost.ablation": AblationPage,
  ...authoringPages,
  ...chatPages,
  ...comparisonPages,
  ...shardingPages,
};

const Page = pages[document.body.dataset.page ?? ""];
if (Page) render(<Page />, document.body.appendChild(document.createElement("main")));
