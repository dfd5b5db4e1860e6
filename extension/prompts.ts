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
