import * as vscode from "vscode";
import type { Preparation } from "../server/protocol";
import { withoutLinks } from "./wording";

interface Options {
  title?: string;
  /** A notification by default. */
  location?: vscode.ProgressLocation;
  /** Passes the work's steps to `show` until it is disposed of. */
  follow: (show: (step: Preparation) => void) => vscode.Disposable;
}

/** Work that the user waits for, with its progress. Undefined if they cancel it. */
export function withProgress<Result>(
  { title, location = vscode.ProgressLocation.Notification, follow }: Options,
  work: (token: vscode.CancellationToken) => Promise<Result>,
): Thenable<Result | undefined> {
  return vscode.window.withProgress({ title, location, cancellable: true }, async (bar, token) => {
    let shown = 0;
    const following = follow(({ message, fraction }) => {
      const increment = fraction === undefined ? undefined : 100 * (fraction - shown);
      bar.report({ message: withoutLinks(message), increment });
      shown = fraction ?? shown;
    });
    try {
      return await work(token);
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      following.dispose();
    }
  });
}
