import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceFile } from "../../server/jsonl";
import { scratch } from "../support/scratch";

test("a link that is left in place of the partial file is not written through", async () => {
  const folder = scratch();
  const [path, other] = [join(folder, "run.json"), join(folder, "other.txt")];
  writeFileSync(other, "mine");
  symlinkSync(other, `${path}.partial`);
  await replaceFile(path, "new");
  expect([readFileSync(path, "utf8"), readFileSync(other, "utf8")]).toEqual(["new", "mine"]);
});
