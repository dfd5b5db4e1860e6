import type { Access } from "../backends/backend";
import type { Fix } from "../failure";

/** What a checkup found out about one thing that Unlost uses. */
export interface Diagnosis {
  name: "Python" | "Packages" | "Device" | "Ollama" | "Model" | "Sandbox" | "Disk" | "Memory";
  /** `later`: Unlost gets it on first use. `note`: the model runs without it. `missing`: the model cannot run. */
  state: "ok" | "later" | "note" | "missing";
  detail: string;
  /** How to get what is lacking, where `detail` does not say. */
  advice?: string;
  fix?: Fix;
}

export interface Checkup {
  model: string;
  /** Nothing is `missing`. */
  ready: boolean;
  checks: Diagnosis[];
}

export interface DoctorCalls {
  /** `access.url` is the model's server. */
  "doctor/check"(params: { model: string; access: Access; ollama: Access }): Checkup;
}
