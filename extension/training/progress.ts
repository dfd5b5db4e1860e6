import * as vscode from "vscode";
import type { Answer, Events, Params } from "../../server/protocol";
import { withoutLinks } from "../wording";
import type { Worker } from "../worker";

type Request = Events["jobs/progress"]["request"];

/** Makes a request that the user waits for, with its progress. Undefined if they cancel it. */
export function callWithProgress<Method extends Request>(
  worker: Worker,
  title: string,
  method: Method,
  params: Params<Method>,
): Thenable<Answer<Method> | undefined> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, async (shown, token) => {
    const listener = worker.onJobProgress(({ request, progress: { message, fraction } }) => {
      const percent = fraction === undefined ? "" : ` ${Math.floor(100 * fraction)}%`;
      if (request === method) shown.report({ message: withoutLinks(message) + percent });
    });
    try {
      return await worker.call(method, params, token);
    } catch (error) {
      if (token.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listener.dispose();
    }
  });
}
