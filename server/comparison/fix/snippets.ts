// Code that applies a remedy in the user's own application. It sends the very messages that were measured.
import { CONSOLIDATE, RECAP, SNOWBALL } from "../../conversation/remedies";
import type { FixReport } from "../../protocol";
import type { Candidate } from "./format";

interface Recipe {
  /** When the application calls it. */
  when: string;
  /** Becomes the constant `WORDING`. */
  wording?: string;
  /** Whether it lists the user's turns. */
  lists?: true;
  typescript: string;
  python: string;
}

const EVERY_TURN = "Call it for every turn.";

const recipes: Partial<Record<Candidate["view"], Recipe>> = {
  cleaned: {
    when: EVERY_TURN,
    typescript: String.raw`
export async function answer(history: Message[], chat: Chat): Promise<string> {
  const system = history.filter((m) => m.role === "system");
  const turns = history.filter((m) => m.role === "user").map((m) => m.content);
  return chat([...system, { role: "user", content: turns.join("\n\n") }]);
}`,
    python: String.raw`
def answer(history, chat):
    system = [m for m in history if m["role"] == "system"]
    turns = [m["content"] for m in history if m["role"] == "user"]
    return chat([*system, {"role": "user", "content": "\n\n".join(turns)}])`,
  },
  recap: {
    when: "Call it for the user's last turn, and answer earlier turns as before.",
    wording: RECAP,
    lists: true,
    typescript: String.raw`
export async function answer(history: Message[], chat: Chat): Promise<string> {
  const turns = history.filter((m) => m.role === "user").map((m) => m.content);
  const draft = await chat(history);
  const recap = WORDING + "\n" + asList(turns);
  return chat([...history, { role: "assistant", content: draft }, { role: "user", content: recap }]);
}`,
    python: String.raw`
def answer(history, chat):
    turns = [m["content"] for m in history if m["role"] == "user"]
    draft = {"role": "assistant", "content": chat(history)}
    recap = {"role": "user", "content": WORDING + "\n" + as_list(turns)}
    return chat([*history, draft, recap])`,
  },
  snowball: {
    when: EVERY_TURN,
    wording: SNOWBALL,
    lists: true,
    typescript: String.raw`
export async function answer(history: Message[], chat: Chat): Promise<string> {
  const told: string[] = [];
  const messages = history.map((m) => {
    if (m.role !== "user") return m;
    const earlier = told.length > 0 ? WORDING + "\n" + asList(told) + "\n\n" : "";
    told.push(m.content);
    return { ...m, content: earlier + m.content };
  });
  return chat(messages);
}`,
    python: String.raw`
def answer(history, chat):
    told, messages = [], []
    for m in history:
        earlier = ""
        if m["role"] == "user":
            if told:
                earlier = WORDING + "\n" + as_list(told) + "\n\n"
            told.append(m["content"])
        messages.append({**m, "content": earlier + m["content"]})
    return chat(messages)`,
  },
  consolidated: {
    when: "Call it for every turn, with any closing instruction apart. Its first request is sent without tools.",
    wording: CONSOLIDATE,
    lists: true,
    typescript: String.raw`
export async function answer(history: Message[], chat: Chat, closing = ""): Promise<string> {
  const system = history.filter((m) => m.role === "system");
  const turns = history.filter((m) => m.role === "user").map((m) => m.content);
  const request = await chat([{ role: "user", content: WORDING + "\n\n" + asList(turns) }]);
  return chat([...system, { role: "user", content: closing ? request + "\n\n" + closing : request }]);
}`,
    python: String.raw`
def answer(history, chat, closing=""):
    system = [m for m in history if m["role"] == "system"]
    turns = [m["content"] for m in history if m["role"] == "user"]
    request = chat([{"role": "user", "content": WORDING + "\n\n" + as_list(turns)}])
    if closing:
        request += "\n\n" + closing
    return chat([*system, {"role": "user", "content": request}])`,
  },
};

const addingPrompt = (wording: string | undefined): Recipe => ({
  when: EVERY_TURN,
  wording,
  typescript: String.raw`
export async function answer(history: Message[], chat: Chat): Promise<string> {
  const own = history.filter((m) => m.role === "system").map((m) => m.content);
  const rest = history.filter((m) => m.role !== "system");
  return chat([{ role: "system", content: [...own, WORDING].join("\n\n") }, ...rest]);
}`,
  python: String.raw`
def answer(history, chat):
    own = [m["content"] for m in history if m["role"] == "system"]
    rest = [m for m in history if m["role"] != "system"]
    return chat([{"role": "system", "content": "\n\n".join([*own, WORDING])}, *rest])`,
});

export function snippetsFor({ name, view, prompt }: Candidate): NonNullable<FixReport["snippets"]> {
  const { when, wording, lists, typescript, python } = recipes[view] ?? addingPrompt(prompt);
  const about = [
    `The remedy ${name}. ${when}`,
    "history: the chat as it was typed and answered, ending with the user's turn.",
    "chat: sends messages to your model, and returns the text of its reply.",
  ];
  const comment = (mark: string) => about.map((line) => `${mark} ${line}`).join("\n");
  const file = (parts: (string | undefined)[]) => `${parts.filter(Boolean).join("\n")}\n`;
  // A JSON string is a string in both languages.
  const literal = wording && JSON.stringify(wording);
  return {
    typescript: file([
      comment("//"),
      `type Message = { role: "system" | "user" | "assistant"; content: string };`,
      "type Chat = (messages: Message[]) => Promise<string>;",
      literal && `\nconst WORDING = ${literal};`,
      lists && String.raw`const asList = (texts: string[]) => texts.map((text) => "- " + text).join("\n");`,
      typescript,
    ]),
    python: file([
      comment("#"),
      literal && `WORDING = ${literal}`,
      lists && `\n\ndef as_list(texts):\n    return "\\n".join("- " + text for text in texts)`,
      `\n${python}`,
    ]),
  };
}
