import type { Feature, Services } from "../feature";

export const chats: (services: Services) => Feature = () => ({ commands: {}, disposables: [] });
