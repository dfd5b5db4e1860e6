import { render } from "preact";
import { RunPage } from "./report/RunPage";
import "./styles/base.css";
import "./styles/conversation.css";
import "./styles/report.css";

render(<RunPage />, document.body.appendChild(document.createElement("main")));
