import type { Answer, Events, Params } from "../../server/protocol";
import { withProgress } from "../progress";
import type { Worker } from "../worker";

type Request = Events["jobs/progress"]["request"];

/** Makes a request that the user waits for, with its progress. Undefined if they cancel it. */
export function callWithProgress<Method extends Request>(
  worker: Worker,
  title: string,
  method: Method,
  params: Params<Method>,
): Thenable<Answer<Method> | undefined> {
  return withProgress(
    {
      title,
      follow: (show) => worker.onJobProgress(({ request, progress }) => request === method && show(progress)),
    },
    (token) => worker.call(method, params, token),
  );
}
