import type { Feature, Services } from "../feature";

export const comparison: (services: Services) => Feature = () => ({ commands: {}, disposables: [] });
