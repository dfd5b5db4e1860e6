import type { ComponentType } from "preact";

export const shardingPages: Record<string, ComponentType> = {};
