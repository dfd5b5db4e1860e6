// Runs Python's checks in the engine's own environment, so that they see the packages that users get.
import { spawnSync } from "node:child_process";
import { preparePython } from "../../server/backends/embedded/environment";
import { messageOf } from "../../server/failure";

const source = ["server/engine", "server/grading/sandbox"];
const folders = [...source, "test/engine", "test/bench/peers"];
const install = ["pip", "install", "--quiet", "--disable-pip-version-check", "-r", "test/requirements.txt"];
const checks: Record<string, string[][]> = {
  lint: [
    ["ruff", "check", ...folders],
    ["ruff", "format", "--check", ...folders],
    ["mypy", "--strict", ...source],
  ],
  test: [["pytest", "test/engine"]],
};

async function main(name: string) {
  if (!Object.hasOwn(checks, name)) throw new Error("Say which checks to run: lint or test.");
  const python = await preparePython({ onProgress: ({ message }) => console.error(message) });
  for (const command of [install, ...checks[name]]) {
    const { status, error } = spawnSync(python, ["-m", ...command], { stdio: "inherit" });
    if (status !== 0) throw error ?? new Error(`Failed: ${command.join(" ")}`);
  }
}

main(process.argv[2]).catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
