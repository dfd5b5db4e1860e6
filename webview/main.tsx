import { render } from "preact";
import { DashboardPage } from "./dashboard/DashboardPage";
import { RunPage } from "./report/RunPage";
import "./styles/base.css";
import "./styles/conversation.css";
import "./styles/dashboard.css";
import "./styles/report.css";

const page = document.body.dataset.page === "unlost.dashboard" ? <DashboardPage /> : <RunPage />;
render(page, document.body.appendChild(document.createElement("main")));
