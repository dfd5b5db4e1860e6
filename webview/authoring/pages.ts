import type { ComponentType } from "preact";

export const authoringPages: Record<string, ComponentType> = {};
