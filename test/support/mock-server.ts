import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import undiciClock from "undici/lib/util/timers";
import { onTestFinished, vi } from "vitest";

export interface Received {
  path: string;
  query: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}
export type Handler = (response: ServerResponse, request: Received) => unknown;

export const answer =
  (body: unknown, status = 200, headers = {}): Handler =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

export const webPage =
  (status = 200): Handler =>
  (response) =>
    response.writeHead(status, { "content-type": "text/html" }).end("<html>\n<h1>Welcome</h1>\n</html>\n");

/** Sends the pieces, then ends properly, drops the connection, or says nothing more. */
export const stream =
  (pieces: string[], then: "end" | "drop" | "hang" = "end"): Handler =>
  (response) =>
    response.write(pieces.join(""), () => {
      if (then === "end") response.end();
      if (then === "drop") response.socket?.end();
    });

/** One handler for each request; the last one stays. */
export const inTurn =
  (...handlers: Handler[]): Handler =>
  (response, request) =>
    (handlers.length > 1 ? handlers.shift() : handlers[0])?.(response, request);

/** Under fake timers. undici keeps a clock of its own for its time limits, and starts them at its next tick. */
export async function passMinutes(minutes: number): Promise<void> {
  for (const milliseconds of [0, minutes * 60_000]) undiciClock.tick(milliseconds);
  await vi.advanceTimersByTimeAsync(minutes * 60_000);
}

/** A server on a free loopback port, for the length of the current test. */
export async function startMock(routes: Record<string, Handler>) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { pathname: path, search: query } = new URL(incoming.url ?? "/", "http://localhost");
    const body = (await json(incoming).catch(() => ({}))) as Received["body"];
    const request = { path, query, headers: incoming.headers, body };
    requests.push(request);
    (routes[path] ?? answer({ error: "no such page" }, 404))(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const chats = () => requests.filter(({ path }) => path.includes("/chat"));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, chats, stop };
}
