// Packages the extension, installs it in a private code-server, and opens that in Chromium.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import getPort from "get-port";
import { chromium } from "playwright-core";
import { execute, program } from "../support/programs";
import { serve } from "../support/serve";
import { Editor } from "./editor";
import { packaged } from "./package";

const quietEditor = {
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",

  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "window.menuBarVisibility": "hidden",
};

async function write(path: string, text: string) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

/** conda-forge's wrapper script takes whichever Node is on PATH, and passes no signal on, so go behind it. */
async function codeServerCommand(): Promise<[file: string, ...args: string[]]> {
  const script = await program("code-server");
  const entry = join(script, "../../share/code-server/out/node/entry.js");
  return existsSync(entry) ? [join(dirname(script), "node"), entry] : [script];
}

interface Options {
  /** The workspace's files, by name. */
  files: Record<string, string>;
  /** Starts with no folder open. */
  empty?: boolean;
  settings: Record<string, unknown>;
  machineSettings?: Record<string, unknown>;
  env: NodeJS.ProcessEnv;
}

export async function launchEditor({ files, empty, settings, machineSettings = {}, env }: Options) {
  const home = await realpath(await mkdtemp(join(tmpdir(), "unlost-editor-")));
  const cleanups: (() => Promise<unknown>)[] = [
    () => rm(home, { recursive: true, force: true, maxRetries: 5 }),
  ];
  const close = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const workspace = join(home, "my prompts");
    for (const [name, text] of Object.entries(files)) await write(join(workspace, name), text);
    await write(join(home, "data/User/settings.json"), JSON.stringify({ ...quietEditor, ...settings }));
    // Addresses and the Python path are read from the machine's settings alone.
    await write(join(home, "data/Machine/settings.json"), JSON.stringify(machineSettings));
    const vsix = await packaged();

    const [codeServer, ...entry] = await codeServerCommand();
    const common = [
      ...entry,
      `--config=${join(home, "config.yaml")}`,
      `--user-data-dir=${join(home, "data")}`,
      `--extensions-dir=${join(home, "extensions")}`,
    ];
    const offline = { EXTENSIONS_GALLERY: "{}" };
    await execute(codeServer, [...common, "--install-extension", vsix], offline);
    const address = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
    const flags = ["--auth=none", `--bind-addr=${address}`, "--disable-telemetry", "--disable-update-check"];
    const browser = await chromium.launch({ executablePath: await program("chromium") });
    cleanups.push(() => browser.close());
    // The browser holds the editor's memory of a workspace, so it stays while the editor restarts.
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(20_000);

    let stopServer = async () => {};
    cleanups.push(() => stopServer());
    const open = async () => {
      stopServer = await serve(codeServer, [...common, ...flags], `http://${address}/healthz`, {
        ...offline,
        ...env,
      });
      await page.goto(
        `http://${address}/?${empty ? "ew=true" : `folder=${pathToFileURL(workspace).pathname}`}`,
      );
    };
    const quit = async () => {
      await page.goto("about:blank");
      await stopServer();
    };
    await open();
    return { editor: new Editor(page), home, workspace, quit, open, close };
  } catch (error) {
    await close();
    throw error;
  }
}
