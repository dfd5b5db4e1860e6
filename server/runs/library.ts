import { Library } from "../library";
import { RUN_FILE, RunFolder } from "./folder";

export const runLibrary = () =>
  new Library({
    manifest: RUN_FILE,
    open: (path) => RunFolder.open(path),
    describe: async (run) => {
      const { folder, manifest, state, done, total, failed, effects, verdict } = await run.report();
      return { folder, manifest, state, done, total, failed, effects, verdict };
    },
    created: ({ manifest }) => manifest.created,
  });
