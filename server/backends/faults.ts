// What can go wrong with a model server, in words that a user can act on.
import { z } from "zod";
import { Failure, type Fix } from "../failure";

/** How messages speak of one server. */
export interface Place {
  /** Such as "Ollama at http://127.0.0.1:11434", or "the server at" a URL. */
  name: string;
  whenDown: { remedy: string; fix: Fix };
  whenDenied: { remedy: string; fix: Fix };
  whenFull: string;
}

/** The server said no. */
export class Refusal extends Failure {
  constructor(
    message: string,
    readonly status: number,
    /** The server's own words. */
    readonly detail: string,
    options?: ConstructorParameters<typeof Failure>[1],
  ) {
    super(message, options);
  }
}

/** Asking again may help. When it does not, the user gets `failure`. */
export class Transient extends Error {
  constructor(
    readonly failure: Failure,
    readonly retries = 2,
    readonly waitMs?: number,
  ) {
    super(failure.message);
  }
}

/** Fewer requests at once may help too. */
export class Busy extends Transient {}

const BUSY_RETRIES = 8;
const LONGEST_WAIT_MS = 120_000;
const OVERFLOW = /context[ _](length|size|window)|maximum model length|(prompt|input) is too long/i;
/** llama-server's slots share one cache by default, and all of them fail when together they fill it. */
const CACHE_FULL = /context size has been exceeded/i;
const NO_TOOLS = /not support tools|tool choice requires|tools param requires/i;
const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT|SSL|TLS|SIGNATURE/;

const subject = ({ name }: Place) => name.charAt(0).toUpperCase() + name.slice(1);

export const overflow = (place: Place, cause: string): Failure =>
  new Failure(
    `The conversation does not fit the context of ${place.name}: ${cause}. ${place.whenFull}, or lower the token limit for replies.`,
  );

export const nonsense = (place: Place, options: { fatal?: boolean } = {}): Failure =>
  new Failure(
    `${subject(place)} gave an answer that its API never gives. Check that the URL is the model server's.`,
    {
      fix: "set-url",
      ...options,
    },
  );

export const interrupted = (place: Place, cause: string): Transient =>
  new Transient(
    new Failure(`${subject(place)} broke off its answer: ${cause}. Check its log, then run again.`),
  );

export const stalled = (place: Place, minutes: number): Failure =>
  new Failure(`${subject(place)} sent nothing for ${minutes} minutes. Check its log, then run again.`);

export const unreachable = (place: Place, cause: string): Failure =>
  new Failure(`Cannot reach ${place.name} (${cause}). ${place.whenDown.remedy}.`, {
    fix: place.whenDown.fix,
    fatal: true,
  });

export const networkFault = (place: Place, code: string): Transient =>
  UNREACHABLE.test(code)
    ? new Transient(unreachable(place, code))
    : interrupted(place, `the connection was lost (${code})`);

const overflowFault = (place: Place, detail: string): Failure | Busy =>
  CACHE_FULL.test(detail) ? new Busy(overflow(place, detail)) : overflow(place, detail);

export const streamFault = (place: Place, detail: string): Failure | Transient =>
  OVERFLOW.test(detail) ? overflowFault(place, detail) : interrupted(place, detail);

export function unknownModel(place: Place, name: string, known: string[], remedy: string): Failure {
  const some = known.slice(0, 5).join(", ") + (known.length > 5 ? ` and ${known.length - 5} more` : "");
  return new Failure(`${subject(place)} has no model "${name}"${some && ` (it has ${some})`}. ${remedy}.`, {
    fix: "choose-model",
    fatal: true,
  });
}

const errorBody = z.union([
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

/** Ollama wraps the JSON of the llama-server that it runs in its own. */
export function detailOf(body: string): string {
  try {
    return detailOf(errorBody.parse(JSON.parse(body)));
  } catch {
    return body.trimStart().startsWith("<") ? "a web page" : body;
  }
}

function retryAfterMs(header: string | null): number | undefined {
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

export function statusFault(
  place: Place,
  { status, headers }: Response,
  detail: string,
): Failure | Transient {
  const refusal = (remedy: string, options?: ConstructorParameters<typeof Failure>[1]) =>
    new Refusal(
      `${subject(place)} answered ${status}${detail && ` (${detail})`}. ${remedy}.`,
      status,
      detail,
      options,
    );
  const fatal = (remedy: string, fix?: Fix) => refusal(remedy, { fix, fatal: true });

  if (status < 400) return fatal("Redirects are not followed: give the URL that it leads to", "set-url");
  if (status === 401 || status === 403) return fatal(place.whenDenied.remedy, place.whenDenied.fix);
  if (status === 402 || /exceeded your current quota/i.test(detail)) {
    return fatal("Add credit to the account, then run again");
  }
  if (status === 429 || status === 503) {
    const wait = retryAfterMs(headers.get("retry-after"));
    return wait !== undefined && wait > LONGEST_WAIT_MS
      ? fatal(`Run again in ${Math.ceil(wait / 60_000)} minutes, as it asks`)
      : new Busy(refusal("It stayed busy: run again later, or with a lower concurrency"), BUSY_RETRIES, wait);
  }
  if (status === 413 || OVERFLOW.test(detail)) return overflowFault(place, detail);
  if (NO_TOOLS.test(detail)) return refusal("Use a model and a server that take tools, or remove the task's");
  if (/model.*(not found|not exist)|(invalid|unknown) model|not support (chat|thinking)/i.test(detail)) {
    const remedy = detail.includes("support thinking") ? "Turn thinking off, or choose" : "Choose";
    return fatal(`${remedy} another model`, "choose-model");
  }
  if (/requires more system memory|unable to load model/i.test(detail)) {
    return fatal("Choose another model or a smaller context", "choose-model");
  }
  if (detail.includes("process has terminated")) {
    const remedy = "The model does not load: check the log, or choose another model or a smaller context";
    return new Transient(fatal(remedy, "choose-model"));
  }
  if (status === 404 || status === 405) return fatal("Check the URL", "set-url");
  if (status === 408 || status >= 500) return new Transient(refusal("Check its log, then run again"));
  return refusal("Change the setting or the task that it objects to");
}
