import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** Starts a server program and waits until `readyUrl` answers. Returns the function that stops it. */
export async function serve(
  file: string,
  args: string[],
  readyUrl: string,
  env: NodeJS.ProcessEnv = {},
  onLog?: (text: string) => void,
): Promise<() => Promise<void>> {
  const child = spawn(file, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  child.stderr.on("data", (text) => onLog?.(String(text)));
  child.on("error", (error) => (log += error.message));
  const kill = () => child.kill();
  process.once("exit", kill);
  const closed = new Promise((resolve) => child.once("close", resolve));
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await closed;
  };

  const deadline = Date.now() + 120_000;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const response = await fetch(readyUrl).catch(() => undefined);
    if (response?.ok) return stop;
    await sleep(100);
  }
  await stop();
  throw new Error(`${file} did not start:\n${log}`);
}
