import type { Feature, Services } from "../feature";

export const sharding: (services: Services) => Feature = () => ({ commands: {}, disposables: [] });
