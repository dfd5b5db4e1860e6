import { Library } from "../library";
import { JOB_FILE, JobFolder } from "./folder";

export const jobLibrary = () =>
  new Library({
    manifest: JOB_FILE,
    open: (path) => JobFolder.open(path),
    describe: (folder) => folder.status(),
    created: ({ job }) => job.created,
  });
