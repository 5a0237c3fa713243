// Applies a model's key to the rows of one segment, just before they are cubed.
import { pageCache } from "../../../global-dictionary/page-cache.ts";
import { typeName } from "../../../values/type-names.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { openSegment } from "../../segment/directory.ts";
import type { RowPiece, SegmentEntry } from "../../segment/segment.ts";
import { countKept, PieceInput, type RowInput } from "../../write/row-input.ts";
import { type BatchSlice, loadPiece } from "../assemble/pieces.ts";
import type { TaskContext } from "../schedule/task-context.ts";
import { hashTwice, type KeyHashes, makeKeyFilter, mayHoldAny } from "./key-filter.ts";
import { holdsKeys, keysOfPiece, keysOfSegment, narrowToKey } from "./key-rows.ts";
import { RepeatFinder } from "./repeat-finder.ts";

/** The rows of the same days that came before a segment's. */
export interface EarlierRows {
  held: SegmentEntry[];
  /** Of this build, where a day is too large for one segment. */
  slices: BatchSlice[];
}

/** A held segment gets a filter once it has this many times the rows that are added. */
const FILTER_RATIO = 16;

/** The pieces without each row whose day and key an earlier row has. A row with no key stays. */
export async function dropRepeats(
  { store, scratch }: TaskContext,
  schema: CubeSchema,
  pieces: readonly RowPiece[],
  { held, slices }: EarlierRows,
): Promise<RowInput[]> {
  const own = pieces.map((piece) => keysOfPiece(schema, piece));
  const rows = pieces.reduce((sum, piece) => sum + piece.rows, 0);
  const finder = new RepeatFinder(own);
  const form = JSON.stringify([schema.key, typeName(typeOf(schema, schema.key as string)), schema.distinct]);
  let hashes: KeyHashes[] | undefined;
  for (const entry of held) {
    const filter = pageCache.peek(`${entry.file} ${form}`);
    if (filter) {
      hashes ??= own.map(({ keys }) => hashTwice(keys));
      if (!hashes.some((part) => mayHoldAny(filter, part))) continue;
    }
    const segment = await openSegment(store, entry);
    if (!holdsKeys(schema, segment)) continue;
    const earlier = await keysOfSegment(store, schema, segment);
    if (!filter && entry.rows >= FILTER_RATIO * rows) {
      pageCache.keep(`${entry.file} ${form}`, makeKeyFilter(hashTwice(earlier.keys)));
    }
    finder.addEarlier(earlier);
  }
  for (const slice of slices)
    finder.addEarlier(keysOfPiece(schema, await loadPiece(scratch, ...narrowToKey(schema, slice))));

  return finder
    .finish()
    .map((stays, i) => new PieceInput(pieces[i], stays))
    .filter((input) => countKept(input) > 0);
}
