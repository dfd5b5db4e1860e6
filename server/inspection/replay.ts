// Writes a chat's replies again, on a copy.
import type { Reply } from "../backends/backend";
import { joinTurns } from "../conversation/messages";
import { Failure } from "../failure";
import type { Expect, NewReply, OpenedChat } from "../protocol";
import { deriveSeed } from "../random";
import { authorshipNotes } from "./authorship";
import { changesBetween } from "./changes";
import { graderOf, locatedCheck, needsJudge } from "./check";
import { type Dialogue, dialogueOf, openingOf, replyAt, textsOf } from "./dialogue";
import { leaningNotes } from "./leaning";
import { type Hooks, type ModelUse, withSession, Writer } from "./session";

export interface ReplayHooks extends Hooks {
  onText?: (turn: number, piece: string) => void;
  onReply?: (reply: NewReply) => void;
}

interface Request extends ModelUse {
  turn: number;
  expect?: Expect;
}

interface Script {
  /** The chat as the model is to see it. */
  dialogue: Dialogue;
  /** The replies to write, in order. */
  turns: [number, ...number[]];
  /** How many replies stay before the first of them. */
  kept: number;
  notes: string[];
}

async function play(opened: OpenedChat, script: Script, request: Request, hooks: ReplayHooks) {
  const { dialogue, turns, kept } = script;
  const expect = await locatedCheck(opened, request.expect);
  const opening = openingOf(dialogue, turns[0], kept);
  const later = turns.slice(1).map((turn) => joinTurns(textsOf(dialogue.turns.slice(turn - 1, turn))));
  const turnAt = (step: number) => turns[step] ?? 0;

  return withSession(request, { ...hooks, needsHelper: needsJudge(expect) }, async (session) => {
    const writer = new Writer(session, opened);
    const grader = graderOf(dialogue, expect, session);
    const describe = async ({ text, reasoning, cut }: Reply, turn: number): Promise<NewReply> => {
      const original = dialogue.turns[turn - 1]?.reply;
      const notes = [...authorshipNotes(opened, session.settings), ...script.notes, ...writer.notes];
      const changes = original && (await changesBetween(original.text, text));
      return {
        turn,
        text,
        reasoning,
        cut,
        changes,
        notes: turn === turns[0] ? notes : [],
        ...(await grader(text)),
      };
    };
    const replies: NewReply[] = [];
    const written = writer.play(
      opening,
      later,
      (step) => deriveSeed(session.settings.seed, opened.chat.id, turnAt(step)),
      (step, piece) => hooks.onText?.(turnAt(step), piece),
    );
    for await (const reply of written) {
      const described = await describe(reply, turnAt(replies.length));
      replies.push(described);
      hooks.onReply?.(described);
    }
    return replies;
  });
}

/** Writes one reply with all earlier ones deleted. */
export async function regenerate(
  opened: OpenedChat,
  request: Request,
  hooks: ReplayHooks,
): Promise<NewReply> {
  const dialogue = dialogueOf(opened.chat);
  const { turn } = replyAt(dialogue, request.turn);
  const notes = leaningNotes(dialogue, 1, turn - 1);
  const [reply] = await play(opened, { dialogue, turns: [turn], kept: 0, notes }, request, hooks);
  if (!reply) throw new Error("The conversation loop gave no reply.");
  return reply;
}

/** Edits a reply, or deletes it if there is no text, and writes the later ones. */
export async function replay(
  opened: OpenedChat,
  request: Request & { text: string | null },
  hooks: ReplayHooks,
): Promise<NewReply[]> {
  const original = dialogueOf(opened.chat);
  const reply = replyAt(original, request.turn);
  const { turn } = reply;
  const [first, ...rest] = original.turns.flatMap(({ inputs }, index) =>
    index >= turn && inputs.length > 0 ? index + 1 : [],
  );
  if (first === undefined)
    throw new Failure(
      `Nothing follows reply ${turn}, so there is nothing to replay. Change an earlier reply.`,
    );

  const text = request.text?.trim() ? request.text : undefined;
  const turns = original.turns.map((each) =>
    text && each.reply === reply ? { ...each, reply: { ...reply, text } } : each,
  );
  const script: Script = {
    dialogue: { ...original, turns },
    turns: [first, ...rest],
    kept: text ? turn : turn - 1,
    notes: text ? [] : leaningNotes(original, turn, turn),
  };
  return play(opened, script, request, hooks);
}
