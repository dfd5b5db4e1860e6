// How often our grades equal the verdicts in the public logs, which a model helped to give.
import { agreementIn, logFiles } from "../support/logged-attempts";
import { hasSharedData } from "../support/shared-data";

export default async function agreement() {
  if (!hasSharedData) return [{ skipped: "../shared/data is absent" }];
  const rows = [];
  for (const log of logFiles()) rows.push({ log, ...(await agreementIn(log)) });
  const sum = (key: string) => rows.reduce((total, row) => total + row[key], 0);
  rows.push({
    log: "all",
    agree: sum("agree"),
    onlyWePass: sum("onlyWePass"),
    onlyTheLogPasses: sum("onlyTheLogPasses"),
  });
  return rows.map((row) => ({
    ...row,
    "%": +((100 * row.agree) / (row.agree + row.onlyWePass + row.onlyTheLogPasses)).toFixed(1),
  }));
}
