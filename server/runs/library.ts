import { Library } from "../library";
import { RUN_FILE } from "./folder";
import { openRun } from "./open";

export const runLibrary = () =>
  new Library({
    manifest: RUN_FILE,
    open: openRun,
    describe: async (run) => {
      const { folder, manifest, state, done, total, failed, effects, verdict } = await run.report();
      return { folder, manifest, state, done, total, failed, effects, verdict };
    },
    created: ({ manifest }) => manifest.created,
  });
