import type { ViewName } from "../../server/protocol";
import { views } from "./views";

export function ViewTitle({ view }: { view: ViewName }) {
  return (
    <span class="view-title" title={views[view].meaning} style={{ "--view": `var(${views[view].color})` }}>
      {views[view].title}
    </span>
  );
}
