export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export const user = (content: string): Message => ({ role: "user", content });
export const assistant = (content: string): Message => ({ role: "assistant", content });

export const opening = (system: string | undefined): Message[] =>
  system ? [{ role: "system", content: system }] : [];

/** One message rather than several, so that every server and chat template sees the same thing. */
export const joinTurns = (turns: string[]): string => turns.join("\n\n");

/** The same conversation with the model's replies deleted. */
export function clean(messages: Message[]): Message[] {
  const turns = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  return [...messages.filter(({ role }) => role === "system"), user(joinTurns(turns))];
}
