// Hashes rows that are about to be cubed, and stored ones, alike.
import { buildModule } from "../../../kernel/generated/build.ts";
import type { Store } from "../../../store/store.ts";
import type { CodedColumn, PackedValues } from "../../../values/coded-column.ts";
import type { TableColumn } from "../../columns/table.ts";
import { type CubeSchema, detailNames, dimensionNames, summedMeasures, typeOf } from "../../model/schema.ts";
import { RowColumnReader } from "../../rows/read-piece.ts";
import { dimensionOf } from "../../segment/dimensions.ts";
import { findRowColumn, type RowSegment } from "../../segment/pages.ts";
import type { RowPiece } from "../../segment/segment.ts";
import { daysOfTimes } from "../../segment/times.ts";
import { inputColumns } from "../extract/requests.ts";
import { addColumnHashes } from "../extract/row-sample.ts";

/** A column, and the method of `RowColumnReader` that reads it as the new rows have it. */
export type ComparedColumn = [name: string, form: "ids" | "values" | "dimension"];

type AnyColumn = CodedColumn<PackedValues | Uint32Array>;

/** The input's columns that both the new rows and all the `held` ones have. Lookups and formulas may have changed since. */
export function comparedColumns(schema: CubeSchema, held: readonly RowSegment[]): ComparedColumn[] {
  const exact = [...detailNames(schema), ...summedMeasures(schema)];
  return inputColumns(schema).flatMap(({ name }): ComparedColumn[] => {
    const isId = schema.distinct.some(({ column, scope }) => column === name && scope === "global");
    if (isId && held.every((segment) => findRowColumn(segment, name, "ids", "wideIds") >= 0)) return [[name, "ids"]];
    const isDimension = dimensionNames(schema).includes(name);
    if (isDimension && !exact.includes(name) && held.every((segment) => dimensionOf(segment, name))) {
      return [[name, "dimension"]];
    }
    const hasValues = (segment: RowSegment) =>
      findRowColumn(segment, name, "numbers", "text") >= 0 || dimensionOf(segment, name);
    return (isDimension || exact.includes(name)) && held.every(hasValues) ? [[name, "values"]] : [];
  });
}

/** What programs cut times to, in microseconds: a spreadsheet saves whole minutes. */
const GRAINS = [60_000_000, 1_000_000];
const TELLING_TIMES = 32;

/** The coarsest grain that some times have, as far as a few of them show. */
function grainOf(times: BigInt64Array): number {
  const count = Math.min(times.length, TELLING_TIMES);
  const some = Array.from({ length: count }, (_, i) => times[Math.floor((i * times.length) / count)]);
  return count === 0 ? Infinity : (GRAINS.find((grain) => some.every((time) => time % BigInt(grain) === 0n)) ?? 1);
}

/** Hashes the rows of some days, with their timestamps cut to a `grain` if there is one. */
export class RowHasher {
  readonly #schema: CubeSchema;
  readonly #columns: ComparedColumn[];
  readonly #days: Set<number | null>;
  readonly #grain: bigint;
  #finest = Infinity;

  constructor(schema: CubeSchema, columns: ComparedColumn[], days: readonly (number | null)[], grain = 0) {
    this.#grain = BigInt(grain);
    this.#schema = schema;
    this.#columns = columns;
    this.#days = new Set(days);
  }

  ofPiece({ rows, ids, details, measures, dimensions }: RowPiece): Uint32Array {
    const columns = this.#columns.map(([name, form]) =>
      form === "ids" ? ids.get(name) : (details.get(name) ?? measures.get(name) ?? dimensions.get(name)),
    );
    return this.#hash(rows, columns as AnyColumn[], dimensions.get(this.#schema.time?.column ?? ""));
  }

  async ofSegment(store: Store, segment: RowSegment): Promise<Uint32Array> {
    const reader = new RowColumnReader(store, this.#schema, segment);
    const columns = await Promise.all(this.#columns.map(([name, form]): Promise<AnyColumn> => reader[form](name)));
    const { time } = this.#schema;
    return this.#hash(segment.rows, columns, time ? await reader.dimension(time.column) : undefined);
  }

  /** The finest grain of the timestamps that were hashed since the last call, or Infinity if there were none. */
  takeGrain(): number {
    const finest = this.#finest;
    this.#finest = Infinity;
    return finest;
  }

  #cut(times: BigInt64Array): BigInt64Array {
    const grain = this.#grain;
    this.#finest = Math.min(this.#finest, grainOf(times));
    return grain ? times.map((time) => time - (((time % grain) + grain) % grain)) : times;
  }

  #hash(rows: number, columns: AnyColumn[], time: CodedColumn | undefined): Uint32Array {
    const [kernel, schema] = [buildModule.recent, this.#schema];
    const hashes = kernel.scoped((scope) => {
      const sums = scope.allocateZeroed(4 * rows);
      for (const [i, { codes, values }] of columns.entries()) {
        const [name] = this.#columns[i];
        const typed =
          values instanceof Uint32Array
            ? { type: { kind: "double" }, values: new Float64Array(values) }
            : { type: typeOf(schema, name), values };
        if (typed.type.kind === "timestamp") typed.values = this.#cut(values as BigInt64Array);
        addColumnHashes(kernel, name, { codes, ...typed } as TableColumn, sums);
      }
      return kernel.u32(sums, rows).slice();
    });
    if (!time || !schema.time) return hashes;
    const days = [null, ...daysOfTimes(time.values, typeOf(schema, schema.time.column))];
    const isWanted = Uint8Array.from(days, (day) => Number(this.#days.has(day)));
    let kept = 0;
    for (let row = 0; row < rows; row++) {
      hashes[kept] = hashes[row];
      kept += isWanted[time.codes[row]];
    }
    return hashes.subarray(0, kept);
  }
}
