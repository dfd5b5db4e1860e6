import * as vscode from "vscode";
import { type BackendKind, backendKinds, splitModel } from "../server/protocol";
import { asFailure } from "./failures";
import { askUrl, type Servers, urlOf } from "./servers";
import { remember, setting } from "./settings";
import { shortModel, withQuotes } from "./wording";
import type { Worker } from "./worker";

const headings: Record<BackendKind, string> = {
  hf: "Built-in engine",
  ollama: "Ollama",
  openai: "OpenAI-compatible server",
};

interface Item extends vscode.QuickPickItem {
  model?: string;
  /** Changes a setting, after which the picker opens again. */
  configure?: () => Promise<boolean>;
}

/** Undefined when dismissed. */
export async function askModel(worker: Worker, servers: Servers, title: string): Promise<string | undefined> {
  const item = await show(title, (kind) => itemsOf(kind, worker, servers));
  if (!item?.configure) return item?.model;
  await item.configure();
  return askModel(worker, servers, title);
}

/** Answers whether a model was chosen. The choice becomes the `unlost.model` setting. */
export async function pickModel(worker: Worker, servers: Servers): Promise<boolean> {
  const model = await askModel(worker, servers, "Model to test");
  if (model) await remember("model", model);
  return model !== undefined;
}

export function modelStatus(): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("model", vscode.StatusBarAlignment.Right, 100);
  item.name = "Unlost Model";
  item.command = "unlost.chooseModel";
  const update = () => {
    item.text = `$(comment-discussion) ${shortModel(setting("model"))}`;
    item.tooltip = `Unlost tests ${setting("model")}. Click to choose another model.`;
  };
  update();
  item.show();
  return vscode.Disposable.from(item, vscode.workspace.onDidChangeConfiguration(update));
}

async function itemsOf(kind: BackendKind, worker: Worker, servers: Servers): Promise<Item[]> {
  const server = kind === "hf" ? undefined : kind;
  const address = (label: string, detail?: string): Item[] =>
    server ? [{ label, description: urlOf(server), detail, configure: () => askUrl(server) }] : [];
  if (kind === "openai" && !urlOf(kind)) return address("$(plug) Connect a server…");
  try {
    const choices = await worker.call("models/list", { kind, access: await servers.access(server) });
    const models = choices.map(({ model, detail }) => ({
      model,
      label: model,
      description: model === setting("model") ? `$(check) ${detail}` : detail,
    }));
    return [
      ...models,
      ...address("$(plug) Change address…", models.length ? undefined : "It has no models yet."),
    ];
  } catch (error) {
    const { message, remedies } = asFailure(error);
    const detail = withQuotes(message);
    return server && remedies.some(({ remedy }) => remedy === "set-key")
      ? [{ label: "$(key) Set API key…", detail, configure: () => servers.askKey(server) }]
      : address("$(debug-disconnect) Not reachable: change address…", detail);
  }
}

/** Each server's models appear as it answers, so that a slow one holds nothing up. */
function show(title: string, load: (kind: BackendKind) => Promise<Item[]>): Promise<Item | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.title = title;
  picker.placeholder = "Choose one, or type hf:OWNER/REPO, ollama:NAME or openai:NAME";
  const loaded = new Map<BackendKind, Item[]>();

  const render = () => {
    const listed = backendKinds.flatMap((kind): Item[] => {
      const items = loaded.get(kind);
      return items ? [{ label: headings[kind], kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
    });
    const typed = picker.value.trim();
    const isNew = splitModel(typed) && !listed.some(({ model }) => model?.startsWith(typed));
    picker.items = isNew ? [{ label: typed, description: "as typed", model: typed }, ...listed] : listed;
    picker.busy = loaded.size < backendKinds.length;
  };
  picker.onDidChangeValue(render);
  render();
  picker.show();

  for (const kind of backendKinds) {
    void load(kind).then((items) => {
      const active = picker.activeItems;
      loaded.set(kind, items);
      render();
      if (active.length > 0) picker.activeItems = active;
    });
  }
  return new Promise<Item | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => {
    picker.dispose();
  });
}
