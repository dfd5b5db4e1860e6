// Every key of the inspector. The help is drawn from this list.
import type { Desk } from "./state/desk";

interface Shortcut {
  /** As `KeyboardEvent.key` names them. */
  keys: string[];
  shown?: string[];
  does: string;
  opensField?: boolean;
  /** `index` is that of the pressed key in `keys`. */
  act: (desk: Desk, index: number) => unknown;
}

function labelByDigit(desk: Desk, index: number) {
  const label = desk.library.list?.labels[index]?.label;
  return label && desk.toggleLabel(label);
}

function editReply(desk: Desk) {
  desk.withReply((inspection, reply) => {
    if (inspection.canReplay(reply)) inspection.edit(reply.turn);
    else desk.notice = "Nothing follows it. Edit an earlier reply.";
  });
}

function search(desk: Desk) {
  if (!desk.layout.list) desk.toggle("list");
  // After the list is drawn.
  queueMicrotask(() => document.querySelector<HTMLElement>("input[type=search]")?.focus());
}

export const shortcuts: Record<string, Shortcut[]> = {
  Move: [
    { keys: ["j", "k"], does: "Next or previous turn", act: (desk, back) => desk.move(back ? -1 : 1) },
    {
      keys: ["ArrowRight", "ArrowLeft"],
      shown: ["→", "←"],
      does: "Next or previous chat",
      act: (desk, back) => desk.step(back ? "previous" : "next"),
    },
    { keys: ["u"], does: "Next unlabelled chat", act: (desk) => desk.step("unlabelled") },
    { keys: ["Escape"], shown: ["Esc"], does: "The chat as a whole", act: (desk) => desk.move(-Infinity) },
    { keys: ["/"], does: "Search", opensField: true, act: search },
    {
      keys: ["x"],
      does: "Tick this chat",
      act: ({ library }) =>
        library.current && library.tick(library.current, library.list?.position ?? undefined),
    },
    { keys: ["f"], does: "Hide or show the list", act: (desk) => desk.toggle("list") },
  ],
  Label: [
    { keys: "123456789".split(""), shown: ["1–9"], does: "Give a label, or take it off", act: labelByDigit },
    {
      keys: ["l"],
      does: "A label of your own",
      opensField: true,
      act: (desk) => desk.set({ prompt: "label" }),
    },
    { keys: ["n"], does: "Note", opensField: true, act: (desk) => desk.set({ prompt: "note" }) },
    { keys: ["s"], does: "Suggest labels", act: (desk) => desk.suggest(desk.chosen) },
    {
      keys: ["a", "d"],
      does: "Accept or dismiss a suggestion",
      act: (desk, dismiss) => desk.settleSuggestion(dismiss ? "remove" : "accept"),
    },
    {
      keys: ["g"],
      does: "Overrule the grade",
      act: (desk) => desk.withReply((_, reply) => desk.overrule(reply)),
    },
    { keys: ["z"], does: "Undo", act: (desk) => desk.undo() },
  ],
  Inspect: [
    { keys: ["b"], does: "Blame", act: (desk) => desk.askCheck() },
    { keys: ["h"], does: "Heat map", act: (desk) => desk.toggleHeat() },
    {
      keys: ["r"],
      does: "Regenerate without history",
      act: (desk) => desk.withReply((inspection, { turn }) => inspection.regenerate(turn)),
    },
    {
      keys: ["e"],
      does: "Edit or delete, and replay",
      act: editReply,
    },
    {
      keys: ["c"],
      does: "What changed",
      act: (desk) => desk.withReply((inspection, { turn }) => inspection.toggleChanges(turn)),
    },
    { keys: ["m"], does: "Markdown or plain text", act: (desk) => desk.toggle("markdown") },
    { keys: ["t"], does: "Make tasks", act: (desk) => desk.makeTasks(desk.chosen) },
    { keys: ["?"], does: "This help", act: (desk) => desk.set({ prompt: "help" }) },
  ],
};

const TYPING = "textarea, select, dialog, input:not([type=checkbox])";

export function onKey(desk: Desk, event: KeyboardEvent): void {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const undoing = key === "z" && !event.shiftKey && (event.ctrlKey || event.metaKey);
  const modified =
    event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && event.key.startsWith("Arrow"));
  const typing = event.target instanceof Element && event.target.closest(TYPING);
  if (typing || desk.review || (modified && !undoing)) return;
  const shortcut = Object.values(shortcuts)
    .flat()
    .find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  const act = () => shortcut.act(desk, shortcut.keys.indexOf(key));
  // A field opens at once, or the first letters typed into it would count as keys.
  if (shortcut.opensField) act();
  else desk.act(act);
}
