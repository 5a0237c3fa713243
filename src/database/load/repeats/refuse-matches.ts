// Compares a load's rows with the stored rows of their days. That finds what is too small for a sample to show.
import type { Build } from "../../../cube/build/build.ts";
import type { FileMatches } from "../../../cube/build/match-rows/match-task.ts";
import { HELD } from "../../../cube/build/match-rows/row-counts.ts";
import { type CubeSchema, detailNames } from "../../../cube/model/schema.ts";
import type { SegmentEntry } from "../../../cube/segment/segment.ts";
import type { Receipt } from "../../state/cube-state.ts";
import type { StagedLoad } from "../staging.ts";
import { exportColumns } from "./export-columns.ts";
import { areSameRows, type Detail, matchesAreRepeats } from "./match-evidence.ts";
import { type AddedFile, describeHolders, isTimed, repeatError } from "./refuse-repeats.ts";

function detailOf(schema: CubeSchema, ignored: string[]): Detail {
  if (isTimed(schema)) return "timed";
  const values = [...schema.measures, ...detailNames(schema)].filter((name) => !ignored.includes(name));
  return values.length > 0 || schema.distinct.length > 1 ? "valued" : "plain";
}

/** Refuses a file whose rows are evidently `held`. The `doubtful` ones are compared with the other files too. */
export async function refuseMatches(
  build: Build,
  { ids, schema }: StagedLoad,
  files: { added: AddedFile[]; doubtful: AddedFile[] },
  held: { segments: readonly SegmentEntry[]; receipts: readonly Receipt[] },
): Promise<void> {
  const [againstHeld, againstInputs] = [files.added, files.doubtful].map(
    (list) => new Set(list.map(({ place }) => place)),
  );
  const fileAt = new Map(files.added.map((file) => [file.place, file]));
  const ignored = exportColumns(schema, files.added);
  const compared = { ids, held: held.segments, againstHeld, againstInputs, ignored };
  const refuse = (found: FileMatches[], detail: Detail): void => {
    for (const { source, matches, sources } of found) {
      const file = fileAt.get(source) as AddedFile;
      if (!matchesAreRepeats(matches, detail, matches.rows === file.rows)) continue;
      const [[holder]] = [...sources].sort((a, b) => b[1] - a[1]);
      const earlier = holder === HELD ? describeHolders(file.receipt, held.receipts) : fileAt.get(holder)?.receipt.name;
      if (earlier) throw repeatError(file.receipt.name, earlier, holder === HELD);
    }
  };
  const found = await build.matchRows(schema, compared);
  refuse(found, detailOf(schema, ignored));

  // One side may be a copy that lost its seconds. A time that was cut says less, so it takes more rows to tell.
  for (const grain of new Set(found.flatMap(({ coarserGrain }) => coarserGrain || []))) {
    const cut = new Set(found.filter(({ coarserGrain }) => coarserGrain === grain).map(({ source }) => source));
    const again = await build.matchRows(schema, { ...compared, grain });
    refuse(
      again.filter(({ source }) => cut.has(source)),
      "valued",
    );
  }

  // A file under a held one's path, with all the same rows but for their amounts, is its correction.
  const names = new Set(held.receipts.map(({ name }) => name));
  const again = files.added.filter(({ isPath, receipt }) => isPath && names.has(receipt.name));
  if (again.length === 0 || schema.measures.length === 0) return;
  const request = {
    ids,
    held: held.segments,
    againstInputs: new Set<number>(),
    ignored: [...ignored, ...schema.measures],
  };
  const places = new Set(again.map(({ place }) => place));
  for (const { source, matches } of await build.matchRows(schema, { ...request, againstHeld: places })) {
    const { name } = (fileAt.get(source) as AddedFile).receipt;
    if (areSameRows(matches)) throw repeatError(name, name, true);
  }
}
