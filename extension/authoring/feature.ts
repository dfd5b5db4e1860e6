import type { Feature, Services } from "../feature";

export const authoring: (services: Services) => Feature = () => ({ commands: {}, disposables: [] });
