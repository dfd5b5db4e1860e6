import type { DoctorCalls } from "../../protocol";
import type { Handlers } from "./handler";

export const doctorHandlers: Handlers<DoctorCalls> = {
  "doctor/check": async (params, signal) => (await import("../../doctor/checkup")).checkUp(params, signal),
};
