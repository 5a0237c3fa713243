import { basename } from "node:path";
import type { Command } from "commander";
import { optionsOf } from "../../../../src/database/call-options.ts";
import type { Source } from "../../../../src/database/index.ts";
import { planSourceQuery, streamSource } from "../../../../src/database/sources.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { escapeControls } from "../../../../src/output/escape.ts";
import { toJson } from "../../../../src/output/json.ts";
import type { ColumnarResult } from "../../../../src/sql/index.ts";
import { interruptible } from "../interrupt.ts";
import { collect, type ReadOptions, withReadOptions } from "../options.ts";
import { allowBadRowsFile, reportBadRows } from "../output/bad-rows.ts";
import { withProgress } from "../output/progress.ts";
import { type DestinationOptions, resultWriter, withDestinationOptions } from "../output/query-result.ts";
import { formatOption } from "../output/results.ts";
import { note, print } from "../output/terminal.ts";
import { isSource, openDatabase, openSource } from "../places.ts";
import { loadParserForOneQuery } from "../sql-parser.ts";

interface QueryFlags extends DestinationOptions, ReadOptions {
  param?: string[];
  table?: string;
  allowRepeats?: boolean;
}

/** A file's name, such as `online-retail`, is often no name in SQL until it is quoted. */
function withQuotingHint(error: unknown, table: string, sql: string): unknown {
  const isBare =
    !/^[\p{L}_][\p{L}\d_]*$/u.test(table) && sql.split(/\bfrom\s+/i).some((rest) => rest.startsWith(table));
  if (!(error instanceof TriecubeError && error.code === "INVALID_SQL" && isBare)) return error;
  const hint = `Write the table's name in double quotes, as "${table}", or give it another with --table.`;
  return new TriecubeError(error.code, `${error.message}\n${hint}`, { cause: error, details: error.details });
}

/** The files that a query counts. They are chosen here, and not by the query, to say which copies are left out. */
async function filesToCount(path: string, flags: QueryFlags): Promise<Source> {
  const source = await openSource([path], flags);
  if (flags.allowRepeats) return source;
  const inputs = await (await import("../../../../src/input/source/list-inputs.ts")).listInputs(source);
  const kept = new Set(
    await (await import("../../../../src/database/ad-hoc/distinct-inputs.ts")).distinctInputs(inputs),
  );
  for (const { name } of inputs.filter((input) => !kept.has(input))) {
    note(`Skipped ${name}: another file has the same content. To count it too, give --allow-repeats.`);
  }
  return [...kept];
}

async function queryFile(path: string, sql: string, flags: QueryFlags, signal: AbortSignal): Promise<ColumnarResult> {
  await allowBadRowsFile(flags.badRows);
  const source = await filesToCount(path, flags);
  const options = { ...flags, params: flags.param, signal, allowRepeats: true };
  const result = await withProgress((onProgress) =>
    streamSource(source, sql, optionsOf("querySource", { ...options, onProgress })),
  ).catch((error) => {
    throw withQuotingHint(error, flags.table ?? basename(path).split(".")[0], sql);
  });
  await reportBadRows(result.badRows, flags.badRows);
  return result;
}

async function query(place: string, sql: string, flags: QueryFlags): Promise<void> {
  const write = resultWriter(place, flags);
  await loadParserForOneQuery();
  await interruptible(async (signal) => {
    const result = isSource(place)
      ? await queryFile(place, sql, flags, signal)
      : await (await openDatabase(place, flags)).columnar(sql, flags.param, { signal });
    await write(result);
  });
}

async function explain(place: string, sql: string, flags: QueryFlags & { analyze?: boolean }): Promise<void> {
  await loadParserForOneQuery();
  const { analyze, param: params } = flags;
  const { text, root } = await interruptible(async (signal) => {
    if (!isSource(place)) return (await openDatabase(place, flags)).plan(sql, params, { analyze, signal });
    const options = optionsOf("querySource", { ...flags, params, signal });
    return planSourceQuery(await openSource([place], flags), sql, { ...options, analyze });
  });
  await print(`${flags.format === "json" ? toJson(root, 2) : escapeControls(text, "\n")}\n`);
}

function withParams(command: Command): Command {
  return command
    .argument("<sql>", "a SELECT statement")
    .option("--param <value>", "the value of $1, then $2...", collect);
}

export function addQueryCommands(program: Command): void {
  const asking = program
    .command("query")
    .summary("answer a SQL query from a store, or from a file")
    .description(
      "Answers a SQL query. A file is cubed on the fly, and its table is named as `build` would name the cube.",
    )
    .argument("<store|file>", "a store, or a file, a folder of files or - for standard input");
  withReadOptions(withDestinationOptions(withParams(asking)))
    .option("--table <name>", "the table's name in the SQL (default: the file's)")
    .option("--allow-repeats", "count a second copy of a file too")
    .action(query);

  const explaining = program
    .command("explain")
    .description("show the plan of a query, without running it")
    .argument("<store|file>", "a store, or a file, a folder of files or - for standard input");
  withReadOptions(withParams(explaining))
    .option("--analyze", "run the query once, and add each step's rows and time")
    .option("--table <name>", "the table's name in the SQL (default: the file's)")
    .option("--allow-repeats", "count a second copy of a file too")
    .addOption(formatOption(["table", "json"]))
    .action(explain);
}
