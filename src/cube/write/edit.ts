// How a rewrite changes the rows of its segments.

import type { Bitmap } from "../../bitmap/bitmap.ts";
import type { CodedColumn, PackedValues } from "../../values/coded-column.ts";
import { gatherElements } from "../columns/loops.ts";
import { markUnlisted } from "../columns/mark-unlisted.ts";
import { splitColumn } from "../columns/table.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import type { RowPiece } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";

export interface SegmentEdit {
  /** Whether to keep the rows of a day; `null` stands for rows with no time. */
  keepDay?: (day: number | null) => boolean;
  /** A byte for each row of a segment, 0 to drop it. It is not asked about segments that have no row table. */
  keepRows?: (rows: RowPiece) => Uint8Array | Promise<Uint8Array>;
  /**
   * For some distinct columns, ids whose rows are dropped. A segment with no row table cannot tell their rows from
   * others, so there the ids leave the sets, and the counts and sums stay.
   */
  removeIds?: ReadonlyMap<string, Bitmap>;
  /** For some dimensions and details, values whose rows are dropped. */
  removeValues?: ReadonlyMap<string, PackedValues>;
  /** For some distinct columns, what gives the new id for each of a list of old ones. It comes after `removeIds`. */
  renumberIds?: ReadonlyMap<string, (ids: Uint32Array) => Uint32Array>;
}

function mapColumns(
  piece: RowPiece,
  rows: number,
  change: (column: CodedColumn<never>) => CodedColumn<never>,
): RowPiece {
  const map = <Values>(columns: Map<string, CodedColumn<Values>>): Map<string, CodedColumn<Values>> =>
    new Map(Array.from(columns, ([name, column]) => [name, change(column as CodedColumn<never>)]));
  const { dimensions, ids, measures, details } = piece;
  return { rows, dimensions: map(dimensions), ids: map(ids), measures: map(measures), details: map(details) };
}

function rowsPassing(tests: readonly Uint8Array[], rows: number): Uint32Array {
  const kept = new Uint32Array(rows);
  for (let row = 0; row < rows; row++) kept[row] = row;
  let count = rows;
  for (const test of tests) {
    let passed = 0;
    for (let i = 0; i < count; i++) if (test[kept[i]] !== 0) kept[passed++] = kept[i];
    count = passed;
  }
  return kept.subarray(0, count);
}

/** The rows that an edit leaves, with their new ids. */
export async function editPiece(schema: CubeSchema, piece: RowPiece, edit: SegmentEdit): Promise<RowPiece> {
  const { keepDay, keepRows, removeIds = [], removeValues = [], renumberIds = [] } = edit;
  const tests = keepRows ? [await keepRows(piece)] : [];
  if (keepDay && schema.time) {
    const { codes, values } = piece.dimensions.get(schema.time.column) as CodedColumn;
    const days = [null, ...daysOfTimes(values, typeOf(schema, schema.time.column))];
    tests.push(
      gatherElements(
        Uint8Array.from(days, (day) => Number(keepDay(day))),
        codes,
      ),
    );
  }
  for (const [name, removed] of removeIds) {
    const column = piece.ids.get(name);
    if (!column) continue;
    const stays = new Uint8Array(column.values.length + 1).fill(1);
    const listed = new Set(removed);
    // Rows are in the order of their users, so most have the id of the row before.
    for (let i = 0, { values } = column; i < values.length; i++) {
      stays[i + 1] = i > 0 && values[i] === values[i - 1] ? stays[i] : Number(!listed.has(values[i]));
    }
    tests.push(gatherElements(stays, column.codes));
  }
  for (const [name, removed] of removeValues) {
    const column = piece.details.get(name) ?? piece.dimensions.get(name);
    if (column) tests.push(gatherElements(markUnlisted(column.values, removed), column.codes));
  }

  const kept = rowsPassing(tests, piece.rows);
  const edited =
    kept.length === piece.rows
      ? { ...piece, ids: new Map(piece.ids) }
      : mapColumns(piece, kept.length, ({ codes, values }) => ({ codes: gatherElements(codes, kept), values }));
  for (const [name, renumber] of renumberIds) {
    const column = edited.ids.get(name);
    if (!column) continue;
    const [{ codes, values }] = splitColumn(column, [edited.rows]);
    edited.ids.set(name, { codes, values: renumber(values) });
  }
  return edited;
}
