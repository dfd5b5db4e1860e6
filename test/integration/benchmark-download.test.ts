import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startUnlost, unlost } from "../support/cli";
import { lapseLocks, until } from "../support/faults";
import { benchmarkRecords, startHub } from "../support/hub";
import { scratch } from "../support/scratch";

const text = JSON.stringify(benchmarkRecords);

async function standIn(...file: Parameters<typeof startHub>) {
  const [hub, folder] = [await startHub(...file), scratch()];
  const path = join(folder, "lic.json");
  const command = [["download", "--out", path], { HF_ENDPOINT: hub.url, HF_TOKEN: "" }] as const;
  return { hub, folder, path, command };
}

test("it fetches the set under any name, says what is missing, and keeps a copy that was edited", async () => {
  const { hub, path, command } = await standIn(text, "renamed.json");
  expect(await unlost(...command)).toMatchObject({
    status: 0,
    json: {
      fetched: true,
      tasks: 2,
      kinds: { math: 1, database: 1 },
      advice: expect.stringContaining("spider/databases"),
    },
  });
  expect(readFileSync(path, "utf8")).toBe(text);
  hub.stop();
  writeFileSync(path, JSON.stringify(benchmarkRecords.slice(0, 1)));
  expect((await unlost(...command)).json).toMatchObject({ fetched: false, tasks: 1, missingDatabases: 0 });
});

test("a download that breaks off or is stopped leaves nothing, and the next one works", async () => {
  const endings = [(response) => response.socket.end(), () => stopped.child.kill("SIGINT")];
  const { folder, command } = await standIn(text, undefined, (response, body) => {
    const ending = endings.shift();
    return ending ? response.write(body.subarray(0, 50), () => ending(response)) : response.end(body);
  });
  expect(await unlost(...command)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/failed.*try again/),
  });
  const stopped = startUnlost(...command);
  expect((await stopped.ended).status).toBe(130);
  expect(readdirSync(folder)).toEqual([]);
  expect((await unlost(...command)).json.tasks).toBe(2);
});

test("a download that is killed leaves nothing behind once the next one is done", async () => {
  let isFirst = true;
  const { folder, path, command } = await standIn(text, undefined, (response, body) =>
    isFirst ? response.write(body.subarray(0, 50)) : response.end(body),
  );
  const { child, ended } = startUnlost(...command);
  await until(() => statSync(`${path}.partial`, { throwIfNoEntry: false })?.size);
  child.kill("SIGKILL");
  await ended;
  isFirst = false;
  lapseLocks(folder);
  expect((await unlost(...command)).json.tasks).toBe(2);
  expect(readdirSync(folder)).toEqual(["lic.json"]);
});

test("a web page is not taken for the set", async () => {
  const { folder, command } = await standIn("<html>Sign in to this network</html>");
  expect(await unlost(...command)).toMatchObject({ status: 2, stderr: expect.stringContaining("no record") });
  expect(readdirSync(folder)).toEqual([]);
});
