import type { ComponentType } from "preact";

export const chatPages: Record<string, ComponentType> = {};
