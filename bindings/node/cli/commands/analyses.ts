import { type Command, Option } from "commander";
import type {
  AnalysisOptions,
  Database,
  FunnelOptions,
  FunnelReport,
  MembersOptions,
  QueryResult,
  Report,
  ResultValue,
  RetentionOptions,
  RetentionRow,
  RollingOptions,
} from "../../../../src/database/index.ts";
import { formatSeconds } from "../../../../src/values/units.ts";
import { openDataset } from "../dataset.ts";
import { interruptible } from "../interrupt.ts";
import { collect, cubeOption, parseCount, type ReadOptions, withReadOptions } from "../options.ts";
import { type OutputOptions, printBatches, printResult, withOutputOptions } from "../output/results.ts";
import { note } from "../output/terminal.ts";

type Flags<Options> = Options & OutputOptions & ReadOptions & { param?: string[] };

const periodOption = (description: string): Option =>
  new Option("--period <period>", description).choices(["day", "week", "month"]);

const percent = (rate: ResultValue): string | null => (rate === null ? null : `${(Number(rate) * 100).toFixed(1)}%`);

/** Opens the store or file, and parts the flags that are the analysis's from those that are not. */
function action<Options extends AnalysisOptions>(
  run: (db: Database, options: Options, output: OutputOptions) => Promise<{ column: string }>,
): (place: string, flags: Flags<Options>) => Promise<void> {
  return (place, flags) =>
    interruptible(async (signal) => {
      const { format, raw, param, memory, workers, maxBadRows, badRows, ...rest } = flags;
      const { encoding, delimiter, quoting, columns, sheet, dateOrder, decimalMark, ...own } = rest;
      const db = await openDataset(place, flags, signal);
      const { column } = await run(db, { ...own, params: param, signal } as unknown as Options, { format, raw });
      if (own.column === undefined) note(`Counted ${column}. To count another column, give --column.`);
    });
}

/** A line for each cohort and a column for each offset. */
function triangle({ columns, rows }: Report<RetentionRow>, percentages: boolean): QueryResult {
  const leading = columns.slice(
    0,
    columns.findIndex(({ name }) => name === "offset"),
  );
  const width = rows.reduce((widest, { offset }) => Math.max(widest, offset + 1), 0);
  const offsets = Array.from({ length: width }, (_, offset) => ({ name: `+${offset}`, type: "integer" }));
  const blank = Object.fromEntries(offsets.map(({ name }) => [name, ""]));
  const lines: QueryResult["rows"] = [];
  for (const row of rows) {
    if (row.offset === 0) lines.push({ ...row, ...blank });
    lines[lines.length - 1][`+${row.offset}`] = percentages ? percent(row.rate) : row.users;
  }
  return { columns: [...leading, ...offsets], rows: lines };
}

const retention = action<RetentionOptions & { percent?: boolean }>(async (db, { percent, ...options }, output) => {
  const report = await db.retention(options);
  await printResult(output.format === "table" ? triangle(report, percent === true) : report, output);
  return report;
});

const rolling = action<RollingOptions>(async (db, options, output) => {
  const report = await db.rolling(options);
  await printResult(report, output);
  return report;
});

/** With percentages, and times in their own units. */
function readableFunnel({ columns, rows }: FunnelReport): QueryResult {
  return {
    columns: columns.map((column) => (column.name === "medianSeconds" ? { ...column, name: "medianTime" } : column)),
    rows: rows.map((row) => ({
      ...row,
      rate: percent(row.rate),
      stepRate: percent(row.stepRate),
      medianTime: typeof row.medianSeconds === "number" ? formatSeconds(row.medianSeconds) : null,
    })),
  };
}

const funnel = action<Omit<FunnelOptions, "steps"> & { step: string[] }>(async (db, { step, ...options }, output) => {
  const report = await db.funnel({ ...options, steps: step });
  await printResult(output.format === "table" ? readableFunnel(report) : report, output);
  note(report.note);
  return report;
});

const members = action<MembersOptions>(async (db, options, output) => {
  const cohort = await db.members(options);
  await printBatches(cohort.columns, cohort.batches(), output);
  return cohort;
});

function addAnalysis(program: Command, name: string, description: string): Command {
  const command = program
    .command(name)
    .description(description)
    .argument("<store>", "a store, or a file or folder of rows")
    .addOption(cubeOption())
    .option("--column <sql>", "the column or expression to count (default: the id that stands for the user)")
    .option("--where <sql>", "a condition that every row must meet")
    .option("--by <column>", "a column or expression to break down by; may be repeated", collect)
    .option("--from <day>", "the first day, as YYYY-MM-DD")
    .option("--to <day>", "the last day")
    .option("--param <value>", "the value of $1, then $2...", collect);
  return withReadOptions(withOutputOptions(command)).optionsGroup(`Options of ${name}:`);
}

export function addAnalysisCommands(program: Command): void {
  const cohorts = new Option("--cohorts <which>", "put a user in the cohort of their first start, or of every one");
  addAnalysis(program, "retention", "show how many users of each cohort come back")
    .addOption(periodOption("the length of a cohort and of a step (default: day)"))
    .option("--start <sql>", "the condition for a row that puts a user in a cohort (default: any row)")
    .option("--activity <sql>", "the condition for a row that counts as coming back (default: any row)")
    .addOption(cohorts.choices(["first", "every"]))
    .option("--by-rows", "analyse each group on its own rows (default: users go by their starting row)")
    .option("--periods <n>", "the greatest offset to show", parseCount)
    .option("--percent", "in the table, show shares of each cohort")
    .action(retention);

  addAnalysis(program, "rolling", "count active, rolling, cumulative, new, returning and lapsed users")
    .addOption(periodOption("the time that a line covers (default: day)"))
    .option("--window <n>", "the periods in the trailing window (default: 7 days, or 1 week or month)", parseCount)
    .action(rolling);

  addAnalysis(program, "funnel", "count the users who did one thing, and also the next")
    .requiredOption("--step <sql>", "the condition for a step; give it once for each", collect)
    .addOption(periodOption("a funnel for each period (default: one for all days)"))
    .option("--ordered", "count a step only if a row of its own meets it, no earlier than the step before")
    .option("--within <time>", "the longest time from the first step, as 30m, 1h or 7d; implies --ordered")
    .option("--by-rows", "analyse each group on its own rows (default: users go by their first step)")
    .action(funnel);

  addAnalysis(program, "members", "list the original ids of a cohort")
    .option("--did <sql>", "a member has a row that meets this; may be repeated", collect)
    .option("--did-not <sql>", "a member has no row that meets this; may be repeated", collect)
    .option("--new", "leave out those who have a row before --from")
    .action(members);
}
