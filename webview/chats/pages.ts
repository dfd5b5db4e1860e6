import type { ComponentType } from "preact";
import { InspectorPage } from "./InspectorPage";
import "./layout.css";
import "./transcript.css";
import "./findings.css";

/** A chats file opens in the first, and a run in the second. */
export const chatPages: Record<string, ComponentType> = {
  "unlost.chats": InspectorPage,
  "unlost.inspector": InspectorPage,
};
