import type { Fix } from "../failure";

export type { Fix };

/** The `data` of a failed request. */
export interface FailureData {
  fix?: Fix;
}

/** A button that mends a failure. */
export type Remedy = Exclude<Fix, "overwrite"> | "get-ollama";

/** An error as the user sees it: its message, and the buttons that mend it. */
export interface Failed {
  state: "failed";
  message: string;
  remedies: { remedy: Remedy; label: string }[];
}
