import { expect, test } from "vitest";
import manifest from "../../package.json";
import { viewNames } from "../../server/conversation/views";
import { settingsSchema } from "../../server/runs/format";

type Property = { default: unknown; scope?: string; items?: { enum: string[] } };
const properties: Record<string, Property> = Object.assign(
  {},
  ...manifest.contributes.configuration.map((group) => group.properties),
);

test("the settings' defaults are the worker's", () => {
  const defaults = settingsSchema.parse({});
  for (const [name, value] of Object.entries(defaults)) {
    expect(properties[`unlost.${name}`]?.default, name).toEqual(value);
  }
  expect(properties["unlost.views"].items?.enum).toEqual(viewNames);
});

test("a workspace cannot name a server or a program", () => {
  const sensitive = Object.keys(properties).filter((name) => /Url$|python|databases/.test(name));
  expect(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations).toEqual(sensitive);
  for (const name of sensitive) expect(properties[name].scope, name).toBe("machine");
});
