import { plural } from "../units";
import type { CallsCheck, Grade } from "./expect";
import { findCalls, type Known } from "./find-calls";
import { isObject, type JsonObject } from "./last-object";
import type { Call } from "./python-call";
import { fold } from "./text";
import { fail, pass, quote, unanswered } from "./verdict";

interface Wanted {
  name: string;
  /** The allowed values of each. */
  parameters: JsonObject;
}

const OPTIONAL = "";

const numeral = /^-?\d+(?:\.\d+)?$/;
const loosely = (text: string): string => fold(text).replace(/[\s,./\-_*^]/g, "");

function matches(allowed: unknown, value: unknown): boolean {
  // A number keeps its sign and its point: "-1.5" is not "15".
  if (typeof allowed === "string" && typeof value === "string")
    return numeral.test(allowed) && numeral.test(value)
      ? allowed === value
      : loosely(allowed) === loosely(value);
  // Allows for the rounding of a sum such as 7 / 100.
  if (typeof allowed === "number" && typeof value === "number")
    return Math.abs(value - allowed) <= 4 * Number.EPSILON * Math.abs(allowed);
  if (Array.isArray(allowed) && Array.isArray(value))
    return allowed.length === value.length && allowed.every((item, index) => matches(item, value[index]));
  return isObject(allowed) && isObject(value) ? faults(allowed, value).length === 0 : allowed === value;
}

/** An object among the values lists allowed values for each of its keys, as a call does. */
function faults(parameters: JsonObject, given: JsonObject): string[] {
  return Object.keys({ ...parameters, ...given }).flatMap((key) => {
    if (!Object.hasOwn(parameters, key)) return [`${key} is not expected`];
    const allowed = [parameters[key]].flat();
    const value = Object.hasOwn(given, key) ? given[key] : undefined;
    if ((value ?? null) === null && allowed.includes(OPTIONAL)) return [];
    if (value === undefined) return [`${key} is missing`];
    if (allowed.some((item) => matches(item, value))) return [];
    const options = allowed.filter((item) => item !== OPTIONAL).map(quote);
    return [
      options.length > 0
        ? `${key} is ${quote(value)}, not ${options.join(" or ")}`
        : `${key} is not expected`,
    ];
  });
}

/** Arguments without a name take the check's parameters in order, unless one object holds them all. */
function faultsOf({ parameters }: Wanted, { named, positional }: Call): string[] {
  const [only] = positional.length === 1 && Object.keys(named).length === 0 ? positional : [];
  if (isObject(only) && Object.keys(only).length > 0 && faults(parameters, only).length === 0) return [];
  const names = Object.keys(parameters).slice(0, positional.length);
  if (names.length < positional.length || names.some((name) => Object.hasOwn(named, name)))
    return ["there are too many arguments"];
  return faults(parameters, {
    ...Object.fromEntries(names.map((name, index) => [name, positional[index]])),
    ...named,
  });
}

/** A call may fit several that are wanted, so an earlier pairing gives way where it can. */
function pair(wanted: Wanted[], calls: Call[]): Map<Call, Wanted> {
  const pairs = new Map<Call, Wanted>();
  const place = (one: Wanted, tried: Set<Call>): boolean =>
    calls.some((call) => {
      if (tried.has(call) || call.name !== one.name || faultsOf(one, call).length > 0) return false;
      tried.add(call);
      const holder = pairs.get(call);
      if (holder && !place(holder, tried)) return false;
      pairs.set(call, one);
      return true;
    });
  for (const one of wanted) place(one, new Set());
  return pairs;
}

function show({ name, named, positional }: Call): string {
  const pairs = Object.entries(named).map(([key, value]) => `${key}=${quote(value)}`);
  return `${name}(${[...positional.map(quote), ...pairs].join(", ")})`;
}

export function checkCalls(check: CallsCheck, reply: string): Grade {
  const wanted = check.flatMap((call) =>
    Object.entries(call).map(([name, parameters]) => ({ name, parameters })),
  );
  const known: Known = new Map();
  for (const { name, parameters } of wanted)
    if (!known.get(name)?.takesNothing)
      known.set(name, { takesNothing: faults(parameters, {}).length === 0 });
  const calls = findCalls(reply, known);
  if (calls.length === 0) return unanswered("The reply calls no function.");
  const answer = calls.map(show).join(", ");
  if (calls.length !== wanted.length)
    return fail(answer, `The reply makes ${plural(calls.length, "call")}, not ${wanted.length}.`);

  const pairs = pair(wanted, calls);
  const stray = calls.find((call) => !pairs.has(call));
  if (!stray) return pass(answer, `The reply makes the right ${calls.length === 1 ? "call" : "calls"}.`);
  const [nearest] = wanted
    .filter((one) => one.name === stray.name && ![...pairs.values()].includes(one))
    .map((one) => faultsOf(one, stray))
    .sort((a, b) => a.length - b.length);
  const place = `Call ${calls.indexOf(stray) + 1}, to ${stray.name},`;
  return fail(answer, nearest ? `${place} is wrong: ${nearest.join("; ")}.` : `${place} is not expected.`);
}
