// The worker's front door for the editor.
import {
  type CancellationToken,
  createConnection,
  ProposedFeatures,
  ResponseError,
} from "vscode-languageserver/node";
import { Failure, messageOf } from "../failure";
import type { FailureData } from "../protocol";
import { createHandlers } from "./handlers";
import { serveLanguage } from "./language";

const FAILED = 1;

const connection = createConnection(ProposedFeatures.all);
const handlers = createHandlers((event, params) => void connection.sendNotification(event, params));

for (const [method, handle] of Object.entries(handlers)) {
  connection.onRequest(method, async (params: unknown, token: CancellationToken) => {
    const cancellation = new AbortController();
    token.onCancellationRequested(() => cancellation.abort());
    try {
      return await handle(params as never, cancellation.signal);
    } catch (error) {
      if (!(error instanceof Failure)) console.error(error);
      return new ResponseError<FailureData>(FAILED, messageOf(error), {
        fix: error instanceof Failure ? error.fix : undefined,
      });
    }
  });
}

serveLanguage(connection);
connection.listen();
