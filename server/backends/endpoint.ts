// HTTP for both server backends: credentials, time limits, cancelling and retries.
import { unescape } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, fetch as undiciFetch } from "undici";
import { z } from "zod";
import { Failure, messageOf } from "../failure";
import { secretsIn, withoutSecrets } from "../secrets";
import type { CallOptions } from "./backend";
import {
  Busy,
  detailOf,
  networkFault,
  nonsense,
  type Place,
  stalled,
  statusFault,
  streamFault,
  Transient,
  unreachable,
} from "./faults";

const LOOKUP_SECONDS = 15;
/** A request may wait in the server's queue, then for the model to load, then for a long prompt to be read. */
const FIRST_TOKEN_MINUTES = 30;
/** Servers hold back a tool call until it is whole, so a healthy stream can pause for minutes. */
const STALL_MINUTES = 5;

/** One try at a request. */
export interface Exchange {
  /** For a client library. It rejects on an error status. */
  fetch: (input: RequestInfo | URL, init?: RequestInit) => Promise<Response>;
  /** Tells that the model made progress, and passes any text on to the caller. */
  advance: (text: string) => void;
}

export function parseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  // The text is not repeated, since it may hold a password.
  throw new Failure("The model server's URL is not a web address. Write it like http://127.0.0.1:8000.", {
    fix: "set-url",
    fatal: true,
  });
}

/** Without credentials or query, so it is safe to show. */
export const plainUrl = (url: URL): string => url.origin + url.pathname.replace(/\/+$/, "");

const networkError = z.object({ cause: z.object({ code: z.string() }) });

export class Endpoint {
  // undici gives up after 300 s by default, which a queued request can exceed.
  private readonly dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  private readonly headers: Record<string, string> = { "content-type": "application/json" };
  private readonly secrets: string[];
  private readonly open = new Set<AbortController>();

  constructor(
    private readonly url: URL,
    readonly place: Place,
    apiKey = "",
  ) {
    const password = unescape(url.password);
    const basic = url.username && Buffer.from(`${unescape(url.username)}:${password}`).toString("base64");
    if (!/^[ -~]*$/.test(apiKey)) {
      throw new Failure(`The API key for ${place.name} has a character that no key has. Enter it again.`, {
        fix: "set-key",
        fatal: true,
      });
    }
    if (apiKey || basic) this.headers.authorization = apiKey ? `Bearer ${apiKey}` : `Basic ${basic}`;
    this.secrets = [apiKey, basic, ...secretsIn(url)];
  }

  /** A quick question about the server. Nothing else can work when it fails. */
  async lookUp<T>(schema: z.ZodType<T>, ask: (exchange: Exchange) => Promise<unknown>, signal?: AbortSignal) {
    const silence = unreachable(this.place, `no answer in ${LOOKUP_SECONDS} s`);
    const work = async (exchange: Exchange) => schema.parse(await ask(exchange));
    return this.retry(
      () => this.attempt(work, { signal }, { ms: LOOKUP_SECONDS * 1000, silence, fatal: true }),
      { signal },
      // A picker should say at once that the server is off.
      ({ failure }) => !failure.fatal,
    );
  }

  async generate<T>(
    work: (exchange: Exchange) => Promise<T>,
    { signal, onText, onBusy }: CallOptions = {},
  ): Promise<T> {
    let shown = false;
    const show = (piece: string) => {
      shown ||= onText !== undefined;
      onText?.(piece);
    };
    const limit = {
      ms: FIRST_TOKEN_MINUTES * 60_000,
      silence: stalled(this.place, FIRST_TOKEN_MINUTES),
      fatal: false,
    };
    // Text that the caller has seen cannot be taken back, so that request is not repeated.
    return this.retry(
      () => this.attempt(work, { signal, onText: show }, limit),
      { signal, onBusy },
      () => !shown,
    );
  }

  close(): void {
    for (const request of this.open)
      request.abort(new Failure(`The connection to ${this.place.name} was closed.`));
    void this.dispatcher.destroy();
  }

  private async retry<T>(
    attempt: () => Promise<T>,
    { signal, onBusy }: CallOptions,
    allowed: (fault: Transient) => boolean,
  ): Promise<T> {
    for (let retries = 0; ; retries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Transient)) throw error;
        if (retries >= error.retries || !allowed(error)) throw error.failure;
        const wait = error.waitMs ?? Math.min(500 * 2 ** retries, 30_000);
        const pause = sleep(wait, undefined, { signal }).catch(() => signal?.throwIfAborted());
        await (error instanceof Busy && onBusy ? onBusy(pause) : pause);
      }
    }
  }

  private async attempt<T>(
    work: (exchange: Exchange) => Promise<T>,
    { signal, onText }: CallOptions,
    limit: { ms: number; silence: Failure; fatal: boolean },
  ): Promise<T> {
    signal?.throwIfAborted();
    // The libraries rewrap or swallow errors, so the true cause travels as the reason of this abort.
    const request = new AbortController();
    const cancel = () => request.abort(signal?.reason);
    let timer = setTimeout(() => request.abort(limit.silence), limit.ms);
    signal?.addEventListener("abort", cancel);
    this.open.add(request);
    try {
      const result = await work({
        fetch: (input, init) =>
          this.send(input, init, request.signal).catch((error: unknown) => {
            request.abort(this.explain(error, limit.fatal));
            throw error;
          }),
        advance: (text) => {
          request.signal.throwIfAborted();
          clearTimeout(timer);
          timer = setTimeout(() => request.abort(stalled(this.place, STALL_MINUTES)), STALL_MINUTES * 60_000);
          if (text) onText?.(text);
        },
      });
      request.signal.throwIfAborted();
      return result;
    } catch (error) {
      request.signal.throwIfAborted();
      request.abort();
      throw this.explain(error, limit.fatal);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      this.open.delete(request);
    }
  }

  /** Drops the library's headers, which it fills with keys from the environment. */
  private async send(input: RequestInfo | URL, init: RequestInit | undefined, signal: AbortSignal) {
    const url = new URL(input instanceof Request ? input.url : input);
    url.search = this.url.search;
    const response = (await undiciFetch(url, {
      method: init?.method,
      body: init?.body as string | undefined,
      headers: this.headers,
      // Chats go to the host that the user chose, and to no other.
      redirect: "manual",
      dispatcher: this.dispatcher,
      signal,
    })) as unknown as Response;
    if (response.ok) return response;
    throw statusFault(this.place, response, this.quote(detailOf(await response.text())));
  }

  private explain(error: unknown, fatal: boolean): Failure | Transient {
    if (error instanceof Failure || error instanceof Transient) return error;
    const network = networkError.safeParse(error);
    if (network.success) return networkFault(this.place, network.data.cause.code);
    if ([z.ZodError, SyntaxError, TypeError].some((kind) => error instanceof kind)) {
      return nonsense(this.place, { fatal });
    }
    return streamFault(this.place, this.quote(detailOf(messageOf(error))));
  }

  /** Servers repeat a key that they reject, and messages end up in run folders. */
  private quote(text: string): string {
    return withoutSecrets(text, this.secrets).replace(/\s+/g, " ").trim().slice(0, 500).replace(/\.$/, "");
  }
}
