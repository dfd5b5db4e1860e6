import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const bundle = join(__dirname, "../../dist/cli.js");

/** Starts the built command with `--json`. `launcher` is a command that runs its arguments. */
export function startUnlost(args: (string | number)[], env: NodeJS.ProcessEnv = {}, launcher: string[] = []) {
  const [file, ...rest] = [...launcher, process.execPath, bundle, ...args.map(String), "--json"];
  const child = spawn(file, rest, {
    env: { ...process.env, ...env },
  });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [status]]) => ({ status, stderr, json: stdout ? JSON.parse(stdout) : undefined }),
  );
  return { child, ended };
}

export const unlost = (...args: Parameters<typeof startUnlost>) => startUnlost(...args).ended;
