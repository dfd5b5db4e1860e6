import type { ComponentType } from "preact";

export const comparisonPages: Record<string, ComponentType> = {};
