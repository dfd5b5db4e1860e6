import type { FromDashboard, ToDashboard } from "../../server/protocol";
import { channel } from "../host";

export const { send, listen } = channel<ToDashboard, FromDashboard>();

export function Action({
  type,
  label,
  primary,
}: {
  type: Exclude<FromDashboard["type"], "mend">;
  label: string;
  primary?: boolean;
}) {
  return (
    <button class={primary ? "primary" : ""} onClick={() => send({ type })}>
      {label}
    </button>
  );
}
