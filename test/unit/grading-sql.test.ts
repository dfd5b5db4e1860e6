import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  keepDatabases,
  locateDatabases,
  locateKeptDatabases,
  type Reach,
} from "../../server/grading/databases";
import { follows } from "../../server/grading/sandbox/rows";
import { lintSql } from "../../server/grading/sql-lint";
import { fence, gradeOf, outcomeOf, writeDatabase } from "../support/grading";
import { scratch } from "../support/scratch";

const zoo = `
  CREATE TABLE keepers (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
  CREATE TABLE animals (id INTEGER PRIMARY KEY, name TEXT, legs INT, kilos REAL, keeper INT);
  CREATE TABLE visits (animal INT REFERENCES animals, year INT);
  INSERT INTO keepers VALUES (1, 'Ada', 'Oslo'), (2, 'Bo', 'Rome');
  INSERT INTO animals VALUES (1, 'emu', 2, 0.1, 1), (2, 'yak', 4, 0.2, 1), (3, 'cat', 4, 0.4, 2), (4, 'ant', 6, NULL, 2);`;

const home = mkdtempSync(join(tmpdir(), "unlost sql-"));
beforeAll(() => writeDatabase(join(home, "zoo.sqlite"), zoo));
afterAll(() => rmSync(home, { recursive: true }));

async function located(query: string, database = "zoo.sqlite", folder = home, reach: Reach = {}) {
  const task = { expect: { sql: { database, query } } };
  await locateDatabases([task], join(folder, "some.tasks.jsonl"), { workspace: folder, ...reach });
  return task.expect;
}

const fours = "SELECT name, kilos FROM animals WHERE legs = 4";
const subquery = "SELECT 4 FROM animals";
const byLegs = "SELECT name FROM animals ORDER BY legs";
const nobody = `SELECT a.name FROM animals a JOIN keepers k ON a.keeper = k.id WHERE k.town = "Lima"`;
const endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)";

test("a gold query that is being tried can be given up", async () => {
  const { sql } = await located(`${endless} SELECT count(*) FROM n`);
  await expect(lintSql(sql, AbortSignal.timeout(100))).rejects.toMatchObject({ name: "TimeoutError" });
});

test.each([
  [fours, `Use this:\n${fence("sql", `-- it's; short\n${fours}; -- done`)}\nOK?`, "passes"],
  [fours, "SELECT kilos, name FROM animals WHERE legs = 4 ORDER BY name", "passes"],
  [
    fours,
    `The query is:\n\nSELECT name, kilos\nFROM animals\n\nWHERE legs = 4\n\nThe SELECT picks two columns from it.`,
    "passes",
  ],
  [fours, `${fours}\nExplanation: it counts legs.`, "passes"],
  [fours, `${fours}\nLet me know if you need more.`, "passes"],
  [fours, "Select name, kilos\nFrom animals\nWhere legs = 4;", "passes"],
  [fours, `The query is "${fours}".`, "passes"],
  [fours, `**${fours}**`, "passes"],
  [fours, `${fours};\n\n- **SELECT name, kilos FROM animals** picks the columns`, "passes"],
  [
    fours,
    `${fence("sql", `SELECT name, kilos FROM animals WHERE legs IN (${subquery})`)}\nIts subquery:\n${fence("sql", subquery)}`,
    "passes",
  ],
  [fours, `<sql>${fours}</sql>`, "passes"],
  [fours, fence("python", `db.execute("""\n${fours}\n""")`), "passes"],
  [fours, `${fence("sql", fours)}\nFirst the columns:\n${fence("sql", "SELECT name, kilos")}`, "passes"],
  [fours, fence("sql", `CREATE TABLE animals (legs);\nINSERT INTO animals VALUES (4);\n${fours};`), "passes"],
  [fours, `${fence("sql", byLegs)}\nWait, I forgot the legs:\n\n${fours};`, "passes"],
  [fours, `${fence("sql", fours)}\nCorrection: \`${byLegs}\``, "fails"],
  [fours, `${fence("sql", fours)}\nTo see them all, use \`${byLegs}\`.`, "passes"],
  ["SELECT name FROM animals WHERE legs > 3", "SELECT name FROM animals WHERE legs >= 3", "fails"],
  [fours, `Try \`${fours}\` and see.`, "passes"],
  [fours, `${fence("sql", byLegs)}\nOr rather \`\`\`${fours}\`\`\``, "passes"],
  [
    fours,
    "WITH f AS (SELECT * FROM animals WHERE legs > 3)\nSELECT name, kilos FROM f WHERE legs < 5 AND legs > 3",
    "passes",
  ],
  [fours, "SELECT name, kilos FROM animals WHERE legs = 2", "fails"],
  [fours, "SELECT name FROM animals WHERE legs = 4", "fails"],
  [fours, "SELECT name, 0.6 - kilos FROM animals WHERE legs = 4", "fails"],
  [fours, "SELECT nam FROM animals", "fails"],
  [fours, "Select the table that you want rows from.", "is unanswered"],
  ["SELECT legs FROM animals", "SELECT DISTINCT legs FROM animals", "fails"],
  ["SELECT kilos FROM animals WHERE id = 4", "SELECT ''", "fails"],
  ["SELECT 0.3", "SELECT 0.1 + 0.2", "passes"],
  ["SELECT 1234567890123", "SELECT 1234567890124", "fails"],
  ["SELECT name FROM animals WHERE legs > 4", "SELECT name FROM animals WHERE legs >= 5", "passes"],
  ["SELECT name FROM animals WHERE legs > 4", "SELECT name FROM animals WHERE legs > 5", "fails"],
  [byLegs, `${byLegs}, name`, "passes"],
  [byLegs, `${byLegs}, name DESC`, "passes"],
  [byLegs, `${byLegs} DESC`, "fails"],
  [`${byLegs} LIMIT 2`, `${byLegs}, name LIMIT 2`, "passes"],
  [`${byLegs} LIMIT 2`, "SELECT name FROM animals WHERE legs = 4", "fails"],
  [`SELECT * FROM (${byLegs})`, `${byLegs} DESC`, "passes"],
  [nobody, nobody, "passes"],
  [nobody, "SELECT name FROM animals WHERE keeper IN (SELECT id FROM keepers WHERE town = 'Lima')", "passes"],
  [nobody, nobody.replace("Lima", "Kyiv"), "fails"],
  [nobody, "SELECT name FROM animals WHERE 0", "fails"],
  [
    "SELECT count(*) FROM visits WHERE year > 2000",
    "SELECT count(year) FROM visits WHERE year >= 2001",
    "passes",
  ],
  ["SELECT count(*) FROM visits WHERE year > 2000", "SELECT count(*) FROM visits", "fails"],
])("against %j, %j %s", async (gold, reply, outcome) => {
  expect(await outcomeOf(await located(gold), reply)).toBe(outcome);
});

test.each([
  [`DROP TABLE animals; ${fours}`, "refused"],
  ["WITH x AS (SELECT 1) DELETE FROM animals", "refused"],
  ["ATTACH 'other.sqlite' AS other", "refused"],
  [`${endless} SELECT count(*) FROM n`, "runs too long"],
  [`${endless} SELECT x, x FROM n`, "more than the right 2 rows"],
  ["SELECT zeroblob(1e9)", "too big"],
  [`${endless} SELECT zeroblob(9e6) || x FROM n ORDER BY x`, "out of memory"],
])("%j scores 0, and changes nothing", async (query, reason) => {
  const [check, before] = [await located(fours), readFileSync(join(home, "zoo.sqlite"))];
  expect(await gradeOf(check, fence("sql", query))).toMatchObject({
    score: 0,
    reason: expect.stringContaining(reason),
  });
  expect(await outcomeOf(check, fours)).toBe("passes");
  expect(readFileSync(join(home, "zoo.sqlite"))).toEqual(before);
});

test("rows equal themselves in any order of rows and columns, and not once a value has changed", () => {
  const tables = fc.array(fc.array(fc.constantFrom("a", "b", "c"), { minLength: 4, maxLength: 4 }), {
    minLength: 1,
  });
  fc.assert(
    fc.property(tables, fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }), (rows, order) => {
      const moved = rows.map((row) => order.map((column) => row[column])).reverse();
      expect(follows([rows], moved)).toBe(true);
      moved[0][0] = moved[0][0] === "a" ? "b" : "a";
      expect(follows([rows], moved)).toBe(false);
    }),
    { seed: 1 },
  );
});

test.each([
  [fours, "zoo.sqlite", undefined],
  [nobody, "zoo.sqlite", { severity: "warning", key: "query" }],
  [
    "SELECT wings FROM animals",
    "zoo.sqlite",
    { severity: "error", message: expect.stringContaining("no such column") },
  ],
  [
    fours,
    "spider/databases/zoo",
    { severity: "warning", message: expect.stringMatching(/Get Spider.*--databases/) },
  ],
])("check tells of %j on %s", async (query, database, finding) => {
  expect(await lintSql((await located(query, database)).sql)).toEqual(
    finding && expect.objectContaining(finding),
  );
});

describe("databases", () => {
  test("one that is missing or is no database is an error, as is a gold that fails", async () => {
    writeFileSync(join(home, "notes.sqlite"), "not this");
    await expect(gradeOf(await located(fours, "gone.sqlite"), fours)).rejects.toThrow("is missing");
    await expect(gradeOf(await located(fours, "notes.sqlite"), fours)).rejects.toThrow(
      "not a SQLite database",
    );
    await expect(gradeOf(await located("SELECT wings"), "SELECT wings")).rejects.toThrow("task's own query");
  });

  test("one outside the workspace is read only from a folder that the user named", async () => {
    const [folder, path] = [scratch(), join(home, "zoo.sqlite")];
    symlinkSync(home, join(folder, "link"), "junction");
    for (const database of [path, "link/zoo.sqlite"])
      await expect(gradeOf(await located(fours, database, folder), fours)).rejects.toThrow(
        "outside the workspace",
      );
    await expect(gradeOf({ sql: { database: path, query: fours } }, fours)).rejects.toThrow("is missing");
    expect(await outcomeOf(await located(fours, "data/zoo.sqlite", folder, { databases: home }), fours)).toBe(
      "passes",
    );
  });

  test("every one in a folder must agree", async () => {
    const folder = scratch();
    mkdirSync(join(folder, "suite"));
    await writeDatabase(join(folder, "suite", "a.sqlite"), zoo);
    await writeDatabase(join(folder, "suite", "b.sqlite"), `${zoo} DELETE FROM animals WHERE id = 1`);
    const check = await located("SELECT count(*) FROM animals", "suite", folder);
    expect((await gradeOf(check, "SELECT max(id) FROM animals")).reason).toBe(
      "On b.sqlite, the query gives (4), not (3).",
    );
  });

  test("a run can keep one that is read-only", async () => {
    const [folder, run] = [scratch(), scratch()];
    await writeDatabase(join(folder, "zoo.db"), zoo);
    chmodSync(join(folder, "zoo.db"), 0o400);
    await keepDatabases(run, [{ expect: await located(fours, "zoo.db", folder) }]);
    const copy = readdirSync(run, { recursive: true, encoding: "utf8" }).find((name) =>
      name.endsWith(".sqlite"),
    );
    // Root may open any file, so success alone proves nothing.
    expect(statSync(join(run, copy)).mode & 0o600).toBe(0o600);
  });

  test("a run keeps its own, which move with it, and refuses one that has changed", async () => {
    const folder = scratch();
    await writeDatabase(join(folder, "zoo.db"), zoo);
    const task = { expect: await located(fours, "zoo.db", folder) };
    for (let start = 0; start < 2; start++) await keepDatabases(join(folder, "run"), [task]);
    await writeDatabase(join(folder, "zoo.db"), `${zoo} DELETE FROM animals`);
    await expect(keepDatabases(join(folder, "run"), [task])).rejects.toThrow("has changed");

    renameSync(join(folder, "run"), join(folder, "moved"));
    const stored = JSON.parse(JSON.stringify(task));
    await locateKeptDatabases(join(folder, "moved"), [stored]);
    expect(await outcomeOf(stored.expect, "SELECT name, kilos FROM animals WHERE legs = 4.0")).toBe("passes");
  });
});
