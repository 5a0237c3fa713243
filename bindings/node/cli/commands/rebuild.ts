import type { Command } from "commander";
import type { Discarded, RebuildOptions } from "../../../../src/database/index.ts";
import { counted } from "../../../../src/values/units.ts";
import { interruptible } from "../interrupt.ts";
import { type ModelFlags, toModelOptions, withModelOptions } from "../model-file.ts";
import { memoryOption, missingAsNullOption, parseCount } from "../options.ts";
import { withProgress } from "../output/progress.ts";
import { note } from "../output/terminal.ts";
import { openDatabase } from "../places.ts";
import { noteModel } from "./build.ts";

type RebuildFlags = ModelFlags & Pick<RebuildOptions, "discard" | "dryRun" | "memory" | "workers">;

function noteDiscarded({ columns, rows }: Discarded): void {
  if (columns.length > 0) note(`The model discards the columns ${columns.join(", ")}.`);
  if (rows > 0) note(`The model discards ${counted(rows, "row")}, by its filter, key or retention period.`);
}

async function rebuild(place: string, days: string | undefined, flags: RebuildFlags): Promise<void> {
  const start = performance.now();
  const database = await openDatabase(place, flags);
  const options: RebuildOptions = {
    ...(await toModelOptions(flags)),
    days,
    onModel: (choice) => noteModel({ ...choice, leftOut: [] }),
    onDiscard: noteDiscarded,
  };
  const report = await interruptible((signal) =>
    withProgress((onProgress) => database.rebuild({ ...options, signal, onProgress })),
  );
  const rows = `${counted(report.rows, "row")}${report.days ? ` of ${report.days}` : ""} in cube ${report.cube}`;
  if (flags.dryRun) return note(`Would rebuild ${rows}. Nothing was changed.`);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  note(`Rebuilt ${rows} (${seconds} s). To undo that within a day, run triecube restore.`);
}

export function addRebuildCommand(program: Command): void {
  const command = program
    .command("rebuild")
    .summary("apply a new model to stored days")
    .description("Builds stored days again from their own rows, under a new model, in one commit.")
    .argument("<store>")
    .argument("[range]", "2026-01-03 or FROM..TO (default: all days)")
    .option("--discard", "allow a model that does not keep every stored column")
    .option("--dry-run", "say what would be discarded, and change nothing")
    .addOption(missingAsNullOption())
    .addOption(memoryOption())
    .option("--workers <n>", "how many threads work (default: by the cube's size and the cores)", parseCount);
  withModelOptions(command).action(rebuild);
}
