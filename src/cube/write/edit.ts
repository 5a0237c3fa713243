// How a rewrite changes the rows of its segments.

import type { Bitmap } from "../../bitmap/bitmap.ts";
import { taskCopy } from "../../kernel/arena.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import type { CodedColumn, PackedValues } from "../../values/coded-column.ts";
import { CellScope, type Packed } from "../cells/cell-scope.ts";
import { type CodeTest, selectCells } from "../cells/selection.ts";
import { gatherElements } from "../columns/loops.ts";
import { markUnlisted } from "../columns/mark-unlisted.ts";
import { type CubeSchema, detailNames, dimensionNames, typeOf } from "../model/schema.ts";
import type { RowColumnReader } from "../rows/read-piece.ts";
import type { DimensionValues } from "../segment/dimensions.ts";
import { daysOfTimes } from "../segment/times.ts";
import type { RowInput } from "./row-input.ts";

export interface SegmentEdit {
  /** Whether to keep the rows of a day; `null` stands for rows with no time. */
  keepDay?: (day: number | null) => boolean;
  /**
   * For some distinct columns, ids whose rows are dropped. A segment with no row table cannot tell their rows from
   * others, so there the ids leave the sets, and the counts and sums stay.
   */
  removeIds?: ReadonlyMap<string, Bitmap>;
  /** For some dimensions and details, values whose rows are dropped. */
  removeValues?: ReadonlyMap<string, PackedValues>;
  /** For some distinct columns, what gives the new id for each of a list of old ones. `removeIds` are old ones. */
  renumberIds?: ReadonlyMap<string, (ids: Uint32Array) => Uint32Array>;
}

/** What an edit asks of the codes of a dimension. `read` is called only if it asks anything. */
export function testsOfDimension(
  schema: CubeSchema,
  name: string,
  { keepDay, removeValues }: SegmentEdit,
  read: () => DimensionValues & { codes: Packed },
): CodeTest[] {
  const removed = removeValues?.get(name);
  const keepsDay = name === schema.time?.column ? keepDay : undefined;
  if (!removed && !keepsDay) return [];
  const { codes, values, ofHost } = read();
  const marks = removed ? [markUnlisted(values, removed)] : [];
  if (keepsDay) {
    marks.push(Uint8Array.from([null, ...daysOfTimes(values, typeOf(schema, name))], (day) => Number(keepsDay(day))));
  }
  return marks.map((own) => ({ codes, allowed: ofHost ? gatherElements(own, ofHost) : own }));
}

function testOfIds(scope: CellScope, input: RowInput, column: string, removed: Bitmap): CodeTest {
  const { rows } = input;
  const marks = { pointer: scope.allocate(rows), width: 1 };
  scope.briefly((scratch) => {
    const values = { pointer: scratch.allocate(4 * rows), width: 4 };
    input.write(scratch, "ids", column, { values, present: marks });
    const listed = scratch.put(removed.toArray());
    scratch.wasm.markUnlistedIds(values.pointer, marks.pointer, rows, listed, removed.size, marks.pointer);
  });
  return { codes: marks, allowed: Uint8Array.of(0, 1) };
}

/** The rows of a stored segment that an edit leaves, unless it leaves all. */
export async function keptRows(
  schema: CubeSchema,
  input: RowInput,
  reader: RowColumnReader,
  edit: SegmentEdit,
): Promise<Uint32Array | undefined> {
  const details: [CodedColumn, PackedValues][] = [];
  for (const name of detailNames(schema)) {
    const removed = edit.removeValues?.get(name);
    if (removed) details.push([await reader.values(name), removed]);
  }
  return new CellScope(cubeModule.recent).briefly((scope) => {
    const tests = [
      ...dimensionNames(schema).flatMap((name) =>
        testsOfDimension(schema, name, edit, () => input.dimension(scope, name)),
      ),
      ...details.map(([{ codes, values }, removed]) => ({
        codes: scope.putCodes(codes),
        allowed: markUnlisted(values, removed),
      })),
      ...schema.distinct.flatMap(({ column }) => {
        const removed = edit.removeIds?.get(column);
        return removed?.size ? testOfIds(scope, input, column, removed) : [];
      }),
    ];
    const { cells, count } = selectCells(scope, input.rows, tests);
    return count < input.rows ? taskCopy(scope.kernel.u32(cells, count)) : undefined;
  });
}
