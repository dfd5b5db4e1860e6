import type { ComponentType } from "preact";
import { CurvePage } from "./CurvePage";

export const shardingPages: Record<string, ComponentType> = { "unlost.curve": CurvePage };
