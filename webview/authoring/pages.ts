import type { ComponentType } from "preact";
import { FormPage } from "./FormPage";

export const authoringPages: Record<string, ComponentType> = { "unlost.taskForm": FormPage };
