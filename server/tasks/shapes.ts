// What the schema allows at each place in a task, for completion, hover and "did you mean".
import type { JSONPath } from "jsonc-parser";
import { z } from "zod";
import { taskLineSchema } from "./task";

export type Shape = z.core.JSONSchema.JSONSchema;

let root: Shape | undefined;

const isShape = (shape: unknown): shape is Shape => typeof shape === "object" && !Array.isArray(shape);

/** The forms that a value may take. */
export const formsOf = (shape: Shape): Shape[] => shape.anyOf?.flatMap(formsOf) ?? [shape];

export const itemOf = (shape: Shape): Shape | undefined => (isShape(shape.items) ? shape.items : undefined);

export const keysOf = (shape: Shape): [string, Shape][] =>
  formsOf(shape).flatMap(({ properties = {} }) =>
    Object.entries(properties).flatMap(([key, value]): [string, Shape][] =>
      isShape(value) ? [[key, value]] : [],
    ),
  );

export function shapeAt(path: JSONPath): Shape | undefined {
  root ??= z.toJSONSchema(taskLineSchema, { io: "input", unrepresentable: "any" });
  return path.reduce<Shape | undefined>((shape, step) => {
    if (!shape) return undefined;
    if (typeof step === "number") return formsOf(shape).map(itemOf).find(Boolean);
    return keysOf(shape).find(([key]) => key === step)?.[1];
  }, root);
}

export const keysAt = (path: JSONPath): [string, Shape][] => keysOf(shapeAt(path) ?? {});
