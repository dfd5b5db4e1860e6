/** A model's name begins with where it runs. */
export const backendKinds = ["hf", "ollama", "openai"] as const;
export type BackendKind = (typeof backendKinds)[number];

/** Nothing unless it reads KIND:NAME. */
export function splitModel(model: string): { kind: BackendKind; name: string } | undefined {
  const [, prefix, name] = /^(\w+):(.+)$/.exec(model) ?? [];
  const kind = backendKinds.find((known) => known === prefix);
  return kind && name ? { kind, name } : undefined;
}
