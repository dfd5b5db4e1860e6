import { existsSync } from "node:fs";
import { join } from "node:path";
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
  const sensitive = Object.keys(properties).filter((name) => /Url$|python|databases|gpus/.test(name));
  expect(manifest.capabilities.untrustedWorkspaces.restrictedConfigurations).toEqual(sensitive);
  for (const name of sensitive) expect(properties[name].scope, name).toBe("machine");
});

test("every command and page that the manifest points to exists", () => {
  const { commands, menus, viewsWelcome, walkthroughs, configuration } = manifest.contributes;
  const text = JSON.stringify([menus, viewsWelcome, walkthroughs, configuration]);
  const named = [...text.matchAll(/(?:[cC]ommand:|"command":")(unlost\.\w+)/g)].map(([, name]) => name);
  expect(commands.map(({ command }) => command)).toEqual(expect.arrayContaining(named));
  for (const { media } of walkthroughs[0].steps)
    expect(existsSync(join(import.meta.dirname, "../..", media.markdown)), media.markdown).toBe(true);
});
