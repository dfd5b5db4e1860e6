// Snippets from the schema: a value's example where it has one, or else its bare form.
import { isObject } from "../grading/last-object";
import { formsOf, itemOf, keysAt, keysOf, type Shape, shapeAt } from "../tasks/shapes";

/** A value of each form that the shape allows. */
export function samplesOf(shape: Shape): unknown[] {
  return shape.examples ?? formsOf(shape).map(bareValue);
}

function bareValue(form: Shape): unknown {
  if (form.const !== undefined) return form.const;
  if (form.type === "number" || form.type === "integer") return 0;
  if (form.type === "array") return samplesOf(itemOf(form) ?? {}).slice(0, 1);
  if (form.type !== "object") return "";
  const required = keysOf(form).filter(([key]) => form.required?.includes(key));
  return Object.fromEntries(required.map(([key, shape]) => [key, samplesOf(shape)[0]]));
}

/** On one line, with a stop at each text and number, and at each key that the user must choose. */
export function asSnippet(value: unknown, shape: Shape | undefined): string {
  let stops = 0;
  const stop = (text = "") => `\${${++stops}:${text.replace(/[$}\\]/g, "\\$&")}}`;
  const write = (inner: unknown, form: Shape = {}): string => {
    if (form.const !== undefined) return JSON.stringify(inner);
    if (typeof inner === "string") return `"${stop(JSON.stringify(inner).slice(1, -1))}"`;
    if (Array.isArray(inner)) return `[${inner.map((item) => write(item, itemOf(form))).join(",")}]`;
    if (!isObject(inner)) return stop(JSON.stringify(inner));
    const known = new Map(keysOf(form));
    const members = Object.entries(inner).map(
      ([key, member]) => `"${known.has(key) ? key : stop(key)}":${write(member, known.get(key))}`,
    );
    return `{${members.join(",") || stop()}}`;
  };
  return write(value, shape);
}

/** A whole task for each check. */
export const taskSamples = (id: string) =>
  keysAt(["expect"]).map(([check, shape]) => ({
    check,
    description: shape.description,
    task: { id, shards: samplesOf(shapeAt(["shards"]) ?? {})[0], expect: { [check]: samplesOf(shape)[0] } },
  }));
