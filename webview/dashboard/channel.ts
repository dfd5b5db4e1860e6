import type { FromDashboard, ToDashboard } from "../../server/protocol";
import { actionButton } from "../Banner";
import { channel } from "../host";

export const { send, listen } = channel<ToDashboard, FromDashboard>();

export const Action = actionButton<Exclude<FromDashboard["type"], "mend">>(send);
