import type { Command, OptionValues } from "@commander-js/extra-typings";

/** The names of these flags are those that `exportTo` takes. */
export const withExportOptions = <
  Args extends unknown[],
  Own extends OptionValues,
  Global extends OptionValues,
>(
  command: Command<Args, Own, Global>,
) =>
  command
    .option("--html <file>", "also write one web page that needs no network")
    .option("--markdown <file>", "also write Markdown")
    .option("--csv <file>", "also write CSV")
    .option("--junit <file>", "also write JUnit XML");
