import type { Command } from "commander";
import type {
  CubeChoice,
  DropOptions,
  MergeOptions,
  OpenOptions,
  PublishOptions,
  RestoreOptions,
  VacuumOptions,
} from "../../../../src/database/index.ts";
import { escapeControls } from "../../../../src/output/escape.ts";
import { counted, formatBytes } from "../../../../src/values/units.ts";
import { openStore } from "../../open-store.ts";
import { interruptible } from "../interrupt.ts";
import { cubeOption, memoryOption, parseCount, parseDuration, parseNames } from "../options.ts";
import { print } from "../output/terminal.ts";
import { allowStore, openDatabase } from "../places.ts";

const RANGE = "2026-01-03, FROM..TO or all";

const say = (text: string): Promise<void> => print(`${escapeControls(text)}\n`);
const rowsOf = (rows: number, days: string): string =>
  `${rows === 0 ? "no rows" : counted(rows, "row")}${days === "all" ? "" : ` of ${days}`}`;

async function verify(place: string): Promise<void> {
  const { version, segments, dictionaries, files } = await (await openDatabase(place)).verify();
  const contents = `${counted(segments, "segment")} and ${counted(dictionaries, "dictionary", "dictionaries")}`;
  await say(`Version ${version} is sound: ${contents} in ${counted(files, "file")}.`);
}

async function merge(place: string, days: string | undefined, flags: MergeOptions & OpenOptions): Promise<void> {
  const database = await openDatabase(place, flags);
  const { cube, before, after } = await interruptible((signal) => database.merge({ cube: flags.cube, days, signal }));
  const had = counted(before, "segment");
  await say(
    after < before
      ? `Merged cube ${cube} from ${had} into ${after}.`
      : `Nothing to merge among the ${had} of cube ${cube}.`,
  );
}

async function drop(place: string, range: string, flags: DropOptions): Promise<void> {
  const { cube, days, rows, version } = await (await openDatabase(place)).drop(range, flags);
  if (flags.removeCube) {
    const undo = `run triecube restore with its name as --cube, and --from ${version - 1}`;
    return say(`Removed cube ${cube} and its ${counted(rows, "row")}. To undo that within a day, ${undo}.`);
  }
  if (rows === 0) return say(`Cube ${cube} holds ${rowsOf(rows, days)}.`);
  await say(`Dropped ${rowsOf(rows, days)} from cube ${cube}. To undo that within a day, run triecube restore.`);
}

async function restore(place: string, range: string | undefined, flags: CubeChoice & { from?: number }): Promise<void> {
  const options: RestoreOptions = { cube: flags.cube, days: range, version: flags.from };
  const { cube, days, rows, replacedRows } = await (await openDatabase(place)).restore(options);
  const replaced = replacedRows > 0 ? `, in place of ${counted(replacedRows, "row")}` : "";
  await say(`Restored ${rowsOf(rows, days)} to cube ${cube}${replaced}.`);
}

async function vacuum(place: string, flags: VacuumOptions): Promise<void> {
  const { versions, files, bytes } = await (await openDatabase(place)).vacuum(flags);
  await say(`Removed ${counted(versions, "old version")} and ${counted(files, "file")}, ${formatBytes(bytes)}.`);
}

async function publish(place: string, target: string, flags: PublishOptions): Promise<void> {
  const database = await openDatabase(place);
  const { cubes, dictionaries, columns, leftOut } = await database.publish(await openStore(allowStore(target)), flags);
  const values = dictionaries.length > 0 ? `with the values of ${dictionaries.join(", ")}` : "with no dictionary";
  await say(`Published ${cubes.join(", ")} to ${target}, ${values}.`);
  for (const name of cubes) {
    const shown = columns.filter(({ cube }) => cube === name).map(({ column }) => column);
    await say(`Public in ${name}: ${shown.join(", ") || "only counts"}${flags.rows ? ", row by row" : ""}.`);
  }
  for (const { cube, column, reason } of leftOut) await say(`Left out of ${cube}: ${column}, as ${reason}.`);
  if (leftOut.length > 0) await say("To publish one of those all the same, name it in --include.");
}

export function addUpkeepCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program.command(name).description(description).argument("<store>");

  command("verify", "check every checksum, and the dictionaries' uniqueness").action(verify);
  command("merge", "make fewer, larger segments; no answer changes")
    .argument("[range]", "only the segments within FROM..TO")
    .addOption(cubeOption())
    .addOption(memoryOption())
    .action(merge);
  command("drop", "take days out of a cube")
    .argument("<range>", RANGE)
    .addOption(cubeOption())
    .option("--remove-cube", "with all, also remove the cube and its model")
    .action(drop);
  command("restore", "put back days that were dropped or replaced")
    .argument("[range]", `${RANGE} (default: those taken out last)`)
    .option("--from <version>", "the version to take them from (default: the last that had them)", parseCount)
    .addOption(cubeOption())
    .action(restore);
  command("vacuum", "delete old versions, and the files that nothing needs")
    .option("--keep <time>", "how long a superseded version stays, such as 0 or 7d (default: 1d)", parseDuration)
    .option(
      "--keep-unfinished <time>",
      "how long the files of a running or dead build stay (default: 1d)",
      parseDuration,
    )
    .action(vacuum);
  command("publish", "copy the newest version for others to read, without what names its users")
    .argument("<target>", "an empty or earlier published folder, or an s3:// URL")
    .option("--cube <name>", "only this cube")
    .option("--dictionaries [columns]", "let readers see the values of all distinct columns, or of these", parseNames)
    .option("--include <columns>", "publish these columns although they single users out", parseNames)
    .option("--rows", "publish the row table too, with exact times and details")
    .action(publish);
}
