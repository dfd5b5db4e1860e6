import * as vscode from "vscode";

/** Undefined when dismissed. With `optional`, an empty answer is null. */
export async function askInteger(
  options: Pick<vscode.InputBoxOptions, "title" | "prompt"> & { value: number | null; optional?: boolean },
): Promise<number | null | undefined> {
  const valid = options.optional ? /^([1-9]\d*)?$/ : /^[1-9]\d*$/;
  const text = await vscode.window.showInputBox({
    ...options,
    value: options.value?.toString(),
    validateInput: (typed) => (valid.test(typed.trim()) ? null : "Enter a whole number from 1 up."),
  });
  if (text === undefined) return undefined;
  return text.trim() ? Number(text) : null;
}

/** A line of the list that is shown before something starts. The one with no `change` starts it. */
export interface Choice extends vscode.QuickPickItem {
  change?: () => Thenable<unknown>;
}

export async function askFolder(title: string): Promise<string | undefined> {
  const folders = await vscode.window.showOpenDialog({
    title,
    canSelectFiles: false,
    canSelectFolders: true,
  });
  return folders?.[0]?.fsPath;
}
