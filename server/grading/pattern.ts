import { createContext, Script } from "node:vm";
import { Failure } from "../failure";

const timeLimitMs = 500;

/** Unicode mode refuses other dialects' escapes, such as \Z, which would otherwise match a letter. */
export function compilePattern(source: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  return new RegExp(source.slice(prefix.length), `${flags}u`);
}

// Only a script's timeout can interrupt a match that is under way.
const search = new Script("pattern.exec(text)?.[0]");
const scope = createContext();

/** The first match, if there is one. */
export function findPattern(source: string, text: string): string | undefined {
  Object.assign(scope, { pattern: compilePattern(source), text });
  try {
    return search.runInContext(scope, { timeout: timeLimitMs }) as string | undefined;
  } catch (cause) {
    throw new Failure(
      `The regex /${source}/ did not finish within ${timeLimitMs} ms, so this reply has no grade. ` +
        "Simplify the pattern: a repeat inside a repeat, as in (a+)+, is the usual cause.",
      { cause },
    );
  }
}
