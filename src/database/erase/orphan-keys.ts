// Finds the rows of a lookup whose key is a dimension or detail value that only erased rows held.
import { matchKeys } from "../../cube/build/transform/join.ts";
import { countValues, splitColumn, type TableColumn } from "../../cube/columns/table.ts";
import { type CubeSchema, typeOf } from "../../cube/model/schema.ts";
import { RowColumnReader } from "../../cube/rows/read-piece.ts";
import { dimensionOf, readDimension } from "../../cube/segment/dimensions.ts";
import { openSegment } from "../../cube/segment/directory.ts";
import { findRowColumn, hasRows } from "../../cube/segment/pages.ts";
import type { SegmentEntry } from "../../cube/segment/segment.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";

/** A column with a row for each of some values. */
function listOf(type: TableColumn["type"], values: PackedValues): TableColumn {
  return { type, values, codes: new Uint32Array(countValues(values)).map((_, i) => i + 1) };
}

/** The values that each of some segments has in a column, one segment at a time. */
export async function* valuesIn(store: Store, schema: CubeSchema, segments: readonly SegmentEntry[], name: string) {
  const type = typeOf(schema, name);
  for (const entry of segments) {
    const segment = await openSegment(store, entry);
    if (dimensionOf(segment, name)) yield listOf(type, (await readDimension(store, segment, name, type)).values);
    else if (hasRows(segment) && findRowColumn(segment, name, "numbers", "text") >= 0) {
      const column = await new RowColumnReader(store, schema, segment).values(name);
      yield listOf(type, splitColumn(column, [segment.rows])[0].values);
    }
  }
}

type Lists = AsyncIterable<TableColumn> | Iterable<TableColumn>;

/** Gives 1 for each row whose `key` is among the values that were there `before`, and among none that `remain`. */
export async function markOrphans(key: TableColumn, before: Lists, remain: Lists = []): Promise<Uint32Array> {
  const marks = new Uint32Array(key.codes.length);
  const mark = (held: TableColumn, value: number): void => {
    for (const [row, match] of matchKeys([["", held]], [["", key]]).entries()) if (match) marks[row] = value;
  };
  for await (const held of before) mark(held, 1);
  if (!marks.includes(1)) return marks;
  for await (const held of remain) {
    mark(held, 0);
    if (!marks.includes(1)) break;
  }
  return marks;
}
