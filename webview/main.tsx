import { type ComponentType, render } from "preact";
import { AblationPage } from "./dashboard/AblationPage";
import { DashboardPage } from "./dashboard/DashboardPage";
import { RunPage } from "./report/RunPage";
import "./styles/base.css";
import "./styles/conversation.css";
import "./styles/dashboard.css";
import "./styles/report.css";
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
