// The command as npm packs it, away from the checkout.
import { execSync } from "node:child_process";
import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { execute } from "../support/programs";
import { scratch } from "../support/scratch";
import { tinyModel } from "../support/tiny-model";

const repository = join(__dirname, "../..");

test("the packed command runs a task on the engine, with no package beside it", async () => {
  // Through a shell, since npm is a batch file on Windows.
  const listing = execSync("npm pack --dry-run --json --ignore-scripts", { cwd: repository, stdio: "pipe" });
  const [{ files, unpackedSize }] = JSON.parse(listing.toString());
  expect(unpackedSize, "Deno comes from npm, for the user's platform").toBeLessThan(10e6);
  const installed = scratch();
  for (const { path } of files) cpSync(join(repository, path), join(installed, path));

  const command = join(installed, manifest.bin.unlost);
  expect(readFileSync(command, "utf8")).toMatch(/^#!\/usr\/bin\/env node\n/);
  expect(statSync(join(installed, "dist/sandbox/sqlite3.wasm")).size).toBeGreaterThan(0);
  const { stdout } = await execute(process.execPath, [
    ...[command, "run", join(installed, "media/starter.tasks.jsonl"), "--model", await tinyModel()],
    ...["--limit", "1", "--samples", "1", "--max-tokens", "2", "--out", join(scratch(), "run"), "--json"],
  ]);
  expect(JSON.parse(stdout).views.sharded).toMatchObject({ n: 1, errors: 0 });
});
