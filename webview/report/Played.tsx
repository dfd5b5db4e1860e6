import { Fragment } from "preact";
import type { Result, Turn } from "../../server/protocol";
import { Conversation } from "../conversation/Conversation";

function chatsIn(turns: Turn[]): Turn[][] {
  const starts = turns.flatMap(({ fresh }, index) => (fresh || index === 0 ? [index] : []));
  return starts.map((start, index) => turns.slice(start, starts[index + 1]));
}

/** A finished conversation. Where it had several tries, each is a chat of its own. */
export function Played({ result: { turns, hidden = [] }, markdown }: { result: Result; markdown: boolean }) {
  const chats = chatsIn(turns);
  return (
    <>
      {chats.map((chat, index) => (
        <Fragment key={index}>
          {chats.length > 1 && (
            <p class="restart muted">
              Try {index + 1} of {chats.length}, in a fresh chat
            </p>
          )}
          {hidden[index] && (
            <details class="aside">
              <summary>How the model wrote this prompt</summary>
              <Conversation turns={[hidden[index]]} markdown={markdown} writing={false} />
            </details>
          )}
          <Conversation turns={chat} markdown={markdown} writing={false} />
        </Fragment>
      ))}
    </>
  );
}
