// Turns saved rows and the ids of their keys into pieces that are ready to be cubed.
import type { CodedColumn, Codes, PackedValues } from "../../../values/coded-column.ts";
import { concatNumbers, gatherIds, narrow } from "../../columns/loops.ts";
import { splitColumn, type TableColumn, widenColumn } from "../../columns/table.ts";
import { type CubeSchema, detailNames, dimensionNames, summedMeasures, typeOf } from "../../model/schema.ts";
import type { RowPiece } from "../../segment/segment.ts";
import type { BatchRows } from "../extract/batch.ts";
import { type Saved, type Scratch, savedRange } from "../schedule/scratch.ts";

/** The ids of one list's keys, as the parts of its dictionary gave them. */
export interface ListIds {
  /** Ids from here up are new, and count from here within their part. */
  firstNew: number;
  /** `shift` is how many new keys the parts before had. */
  parts: { ids: Uint32Array; shift: number }[];
}

/** A run of a batch's rows. */
export interface BatchSlice {
  saved: Saved<BatchRows>;
  /** For each of the batch's lists. With none, a key's id is its place in its list. */
  ids?: Saved<ListIds>[];
  /** How many rows the whole batch has. */
  batchRows: number;
  start: number;
  end: number;
}

function savedRows(schema: CubeSchema, { saved, start, end }: BatchSlice): Saved<BatchRows> {
  const cut = <Coded extends { codes: Saved<Codes> }>(column: Coded): Coded => ({
    ...column,
    codes: savedRange<Codes>(column.codes, start, end),
  });
  const cutColumn = (name: string, { raw, ...column }: Saved<TableColumn>): [string, Saved<TableColumn>] => [
    name,
    { ...cut(column), raw: raw && typeOf(schema, name).kind === "text" ? cut(raw) : undefined },
  ];
  return {
    columns: new Map(Array.from(saved.columns, ([name, column]) => cutColumn(name, column))),
    keyed: new Map(Array.from(saved.keyed, ([name, keyed]) => [name, cut(keyed)])),
    // A measure may have turned wide after this batch was saved.
    details: new Map(
      detailNames(schema).map((name) =>
        cutColumn(name, (saved.details.get(name) ?? saved.columns.get(name)) as Saved<TableColumn>),
      ),
    ),
  };
}

/** Reads a slice, in the schema's types. */
export async function loadPiece(scratch: Scratch, schema: CubeSchema, slice: BatchSlice): Promise<RowPiece> {
  const { rows, ids } = await scratch.load<{ rows: BatchRows; ids?: ListIds[] }>({
    rows: savedRows(schema, slice),
    ids: slice.ids,
  });
  const column = (name: string): CodedColumn =>
    widenColumn(name, rows.columns.get(name) as TableColumn, typeOf(schema, name));
  const idsOf = (name: string): CodedColumn<Uint32Array> => {
    const keyed = rows.keyed.get(name);
    if (!keyed) return { codes: column(name).codes, values: narrow(column(name).values as BigInt64Array) };
    const values = keyed.ranks.map(({ list, ofValue }) =>
      ids ? gatherIds(ids[list].parts, ids[list].firstNew, ofValue) : ofValue,
    );
    return { codes: keyed.codes, values: concatNumbers(values) };
  };
  const piece = {
    rows: slice.end - slice.start,
    dimensions: new Map(dimensionNames(schema).map((name) => [name, column(name)])),
    ids: new Map(schema.distinct.map(({ column: name }) => [name, idsOf(name)])),
    measures: new Map(summedMeasures(schema).map((name) => [name, column(name)])) as RowPiece["measures"],
    details: new Map(
      Array.from(rows.details, ([name, detail]) => [name, widenColumn(name, detail, typeOf(schema, name))]),
    ),
  };
  // A few late rows must not bring all their batch's values into a segment's memory.
  return piece.rows * 2 < slice.batchRows ? splitPiece(piece, [piece.rows])[0] : piece;
}

/** Cuts a piece into runs of the given lengths, each with only the values that its rows have. */
export function splitPiece(piece: RowPiece, runs: readonly number[]): RowPiece[] {
  const split = <Values extends PackedValues | Uint32Array>(columns: Map<string, CodedColumn<Values>>) => {
    const parts = Array.from(columns, ([name, column]) => ({ name, runs: splitColumn(column, runs) }));
    return runs.map((_, i) => new Map(parts.map((part) => [part.name, part.runs[i]])));
  };
  const [dimensions, ids, measures] = [split(piece.dimensions), split(piece.ids), split(piece.measures)];
  const details = split(piece.details);
  return runs.map((rows, i) => ({
    rows,
    dimensions: dimensions[i],
    ids: ids[i],
    measures: measures[i],
    details: details[i],
  }));
}
