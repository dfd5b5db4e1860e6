import type { Feature, Services } from "../feature";

export const benchmark: (services: Services) => Feature = () => ({ commands: {}, disposables: [] });
