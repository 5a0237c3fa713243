import { type Command, Option } from "commander";
import type { BuildHost } from "../../../../src/cube/build/schedule/host.ts";
import { commandLine } from "../../../../src/cube/model/commands.ts";
import { expanded } from "../../../../src/cube/model/model.ts";
import { optionsOf } from "../../../../src/database/call-options.ts";
import { type BuildReport, inferModel, type ModelChoice, open } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import { toJsonLines } from "../../../../src/output/json.ts";
import { counted, formatCount } from "../../../../src/values/units.ts";
import { openStore } from "../../open-store.ts";
import { interruptible } from "../interrupt.ts";
import { type ModelFlags, spellModelFlags, toModelOptions, withModelOptions } from "../model-file.ts";
import { type ReadOptions, withInputOptions, withReadOptions } from "../options.ts";
import { allowBadRowsFile, reportBadRows } from "../output/bad-rows.ts";
import { withProgress } from "../output/progress.ts";
import { note, print } from "../output/terminal.ts";
import { allowStore, openSource } from "../places.ts";

interface BuildFlags extends ModelFlags, ReadOptions {
  append?: boolean;
  replace?: string;
  skipOutside?: boolean;
  allowRepeats?: boolean;
}

const FILES = "CSV, JSON, Parquet, Arrow or Excel files, folders or archives of them, or - for standard input";

/** JSON may have thousands of keys. */
const MAX_LISTED_KEYS = 50;

function listKeys(keys: string[]): string {
  const more = keys.length > MAX_LISTED_KEYS ? ` and ${formatCount(keys.length - MAX_LISTED_KEYS)} more` : "";
  return keys.slice(0, MAX_LISTED_KEYS).join(", ") + more;
}

function noteLeftOut({ leftOut, rareKeys }: ModelChoice): void {
  if (leftOut.length > 0) note(`Columns left out: ${leftOut.join(", ")}`);
  if (rareKeys.length > 0) note(`Rare keys left out: ${listKeys(rareKeys)}. To keep one, name it in --details.`);
}

function noteZone({ time }: ModelChoice["model"]): void {
  if (!time) return;
  const { column, zone = "UTC" } = expanded(time);
  note(`Days are those of ${column} in the zone ${zone}. To choose another, give --zone.`);
}

function noteKey({ suggestedKey }: ModelChoice): void {
  if (suggestedKey === undefined) return;
  note(`If rows may be delivered twice, give --key ${suggestedKey} ("key" in a model) to drop the repeats.`);
}

export function noteModel(choice: ModelChoice): void {
  if (choice.inferred) {
    note(
      `Inferred this model. To change it, give --model, --time, --distinct or --dimensions.\n${toJsonLines(choice.model)}`,
    );
    noteZone(choice.model);
  }
  noteLeftOut(choice);
  noteKey(choice);
  for (const name of choice.storedLookups)
    note(`Using the stored copy of lookup ${name}. Give --model to read it anew.`);
}

function noteReport(report: BuildReport, seconds: number): void {
  const { cube, rows, days, skipped, replacedRows, expired, mergeError } = report;
  const superseded = new Set(report.superseded);
  for (const name of skipped) {
    const reason = superseded.has(name)
      ? "its rows were replaced. To bring them back, load all the files of its days with --replace"
      : "the cube already holds its content";
    note(`Skipped ${name}: ${reason}.`);
  }
  if (rows > 0 || skipped.length === 0) {
    const speed = `${seconds.toFixed(1)} s, ${formatCount(rows / seconds)} rows/s`;
    note(`Built ${counted(rows, "row")}${days ? ` of ${days}` : ""} into cube ${cube} (${speed}).`);
  }
  if (report.repeatedRows > 0)
    note(`Dropped ${counted(report.repeatedRows, "repeated row")}, whose ${report.model.key} their day already had.`);
  if (report.lateKeys.length > 0) note(`Columns left out, which only later rows have: ${listKeys(report.lateKeys)}`);
  const missing = Object.entries(report.missingIds).map(([column, count]) => `${column} in ${counted(count, "row")}`);
  if (missing.length > 0) note(`Missing ids, empty or a word such as NULL, count as nobody: ${missing.join(", ")}.`);
  if (replacedRows > 0)
    note(`They replace ${counted(replacedRows, "row")}. To undo that within a day, run triecube restore.`);
  if (expired) note(`Dropped ${expired}, which the retention period no longer covers.`);
  if (mergeError) note(`The rows are committed, but merging segments did not finish: ${mergeError.message}`);
}

/** The refusal of a model that the stored days do not have, with the command that gives it to them. */
function withRebuildCommand(error: unknown, place: string, flags: ModelFlags): unknown {
  if (!(error instanceof TriecubeError) || error.code !== "INVALID_MODEL" || !error.details.cube) return error;
  const command = commandLine("rebuild", place, ...spellModelFlags({ ...flags, cube: error.details.cube }));
  return new TriecubeError(error.code, `${error.message}\nRun this, and then the build again: ${command}`, {
    cause: error,
  });
}

async function build(place: string, files: string[], flags: BuildFlags, host?: BuildHost): Promise<void> {
  const start = performance.now();
  await allowBadRowsFile(flags.badRows);
  const database = await open(await openStore(allowStore(place)), { memory: flags.memory });
  const options = await toModelOptions(flags);
  const source = await openSource(files, flags);
  let models = 0;
  const onModel = (choice: ModelChoice): void => {
    if (models++ > 0) note("Reading again, as later rows have more keys or another writer has changed the cube.");
    noteModel(choice);
  };
  const report = await interruptible((signal) =>
    withProgress((onProgress) =>
      database.build(source, optionsOf("build", { ...options, host, signal, onProgress, onModel })),
    ),
  ).catch((error) => {
    throw withRebuildCommand(error, place, flags);
  });
  noteReport(report, (performance.now() - start) / 1000);
  await reportBadRows(report.badRows, flags.badRows);
}

async function init(files: string[], flags: ModelFlags): Promise<void> {
  const choice = await inferModel(await openSource(files, flags), await toModelOptions(flags));
  await print(`${toJsonLines(choice.model)}\n`);
  noteLeftOut(choice);
  noteKey(choice);
}

/** `host` runs the tasks of `build` in place of this machine's workers. */
export function addBuildCommands(program: Command, host?: BuildHost): void {
  const building = program
    .command("build")
    .summary("add files to a cube")
    .description("Adds files to a cube, in one commit. It refuses days that the cube holds until told which is meant.")
    .argument("<store>", "a folder, which is made if need be, or an s3:// URL")
    .argument("<file...>", FILES)
    .addOption(new Option("--append", "add to days that the cube holds; skip files that it holds").conflicts("replace"))
    .option("--replace <range>", "replace exactly 2026-01-03, FROM..TO or all")
    .option("--skip-outside", "with --replace, leave out the rows outside the range")
    .option("--allow-repeats", "take rows that repeat those of another file");
  withModelOptions(withReadOptions(building)).action((place, files, flags) => build(place, files, flags, host));

  const inferring = program
    .command("init")
    .description("print the model inferred from a file")
    .argument("<file...>", FILES);
  withInputOptions(withModelOptions(inferring)).action(init);
}
