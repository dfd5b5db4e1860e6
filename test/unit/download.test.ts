import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { downloadModel } from "../../server/backends/embedded/download";
import { answer, type Handler, startMock, stream } from "../support/mock-server";
import { scratch } from "../support/scratch";

const REVISION = "a".repeat(40);
const files = {
  "config.json": "{}",
  "tokenizer.json": "{}",
  "tokenizer_config.json": "{}",
  "model.safetensors": "weights",
  "modeling.py": "print()",
  "pytorch_model.bin": "pickle",
};

afterEach(() => void vi.unstubAllEnvs());

async function startHub(serve: (name: string) => Handler | undefined = () => undefined) {
  const downloads = Object.entries(files).map(([name, text]) => [
    `/acme/tiny/resolve/${REVISION}/${name}`,
    ((response, request) => (serve(name) ?? (() => response.end(text)))(response, request)) satisfies Handler,
  ]);
  const hub = await startMock({
    "/api/models/acme/tiny/revision/main": answer({ id: "acme/tiny", sha: REVISION }),
    [`/api/models/acme/tiny/tree/${REVISION}`]: answer(
      Object.entries(files).map(([path, text]) => ({
        type: "file",
        path,
        size: text.length,
        lfs: path.endsWith(".safetensors")
          ? { oid: createHash("sha256").update(text).digest("hex") }
          : undefined,
      })),
    ),
    ...Object.fromEntries(downloads),
  });
  vi.stubEnv("HF_ENDPOINT", hub.url);
  vi.stubEnv("HF_HUB_CACHE", scratch());
  return hub;
}

test("settings come without weights, weights without code, and a whole copy needs no hub", async () => {
  const hub = await startHub();
  const settings = await downloadModel("acme/tiny", {}, "settings");
  expect(settings).toMatchObject({ digest: REVISION, weightBytes: 7, complete: false });
  expect(readdirSync(settings.folder)).not.toContain("model.safetensors");

  const fractions = [];
  const model = await downloadModel("acme/tiny", { onProgress: ({ fraction }) => fractions.push(fraction) });
  expect(readdirSync(model.folder).sort()).toEqual(Object.keys(files).slice(0, 4).sort());
  expect(fractions.at(-1)).toBe(1);
  hub.stop();
  expect(await downloadModel("acme/tiny")).toEqual(model);
});

const rest: Handler = (response, { headers }) =>
  headers.range === "bytes=3-" ? response.writeHead(206).end("ghts") : response.writeHead(416).end();
const whole: Handler = (response) => response.end("weights");
const weights = async () =>
  readFileSync(join((await downloadModel("acme/tiny")).folder, "model.safetensors"), "utf8");
const startHubWith = (...handlers: Handler[]) =>
  startHub((name) => (name === "model.safetensors" ? handlers.shift() : undefined));

test.each([
  ["goes on from there", rest],
  ["begins again if the hub ignores ranges", whole],
])("a download that breaks off is never taken for the model, and %s", async (_, second) => {
  await startHubWith(stream(["wei"]), second);
  await expect(weights()).rejects.toThrow(/arrived incomplete.*run again/);
  expect(await weights()).toBe("weights");
});

test("parts of a download that do not fit together are thrown away", async () => {
  await startHubWith(stream(["\0\0\0"]), rest, whole);
  await expect(weights()).rejects.toThrow("arrived incomplete");
  await expect(weights()).rejects.toThrow(/arrived damaged.*run again/);
  expect(await weights()).toBe("weights");
});

test("a gated model asks for a token, and takes one", async () => {
  await startHub(
    (name) =>
      (response, { headers }) =>
        response.writeHead(headers.authorization === "Bearer hf_mine" ? 200 : 401).end(files[name]),
  );
  await expect(downloadModel("acme/tiny", {}, "settings")).rejects.toMatchObject({ fix: "set-hub-token" });
  expect((await downloadModel("acme/tiny", { hubToken: "hf_mine" })).complete).toBe(true);
});

test("an unknown model is named", async () => {
  await startHub();
  await expect(downloadModel("acme/other")).rejects.toThrow(/no model acme\/other/);
});
