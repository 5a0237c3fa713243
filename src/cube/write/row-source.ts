// A segment's rows in kernel memory, in the order of the row table.

import { columnBytes, columnLength, type Utf8Column } from "../../kernel/utf8-column.ts";
import type { BlockWriter } from "../../store/blocks.ts";
import type { CodedColumn } from "../../values/coded-column.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { type Numbers, type RowValues, rollUpRowValues } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import { selectCells } from "../cells/selection.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import { uniteGroups } from "../cells/union.ts";
import { type CubeSchema, detailNames, dimensionNames, mainId, summedMeasures, typeOf } from "../model/schema.ts";
import { RowTableWriter, type TextRows } from "../rows/encode-pages.ts";
import type { RowPiece, StoredRowTable } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";
import { type CellSource, joinDimension, type RollUpCells, type UsedDimension } from "./cell-source.ts";

type FixedColumn = CodedColumn<Uint32Array | BigInt64Array | Float64Array>;
type Role = "dimensions" | "ids" | "measures" | "details";

const PRESENT = Uint8Array.of(0, 1);

export class PieceSource implements CellSource {
  readonly cells: number;
  readonly rows: number;
  readonly dimensions = new Map<string, UsedDimension>();
  readonly #scope: CellScope;
  readonly #schema: CubeSchema;
  readonly #pieces: readonly RowPiece[];
  /** The rows of the pieces in their new order. Absent for a cube that keeps no rows, where any order will do. */
  readonly #order: Packed | undefined;
  readonly #ids = new Map<string, RowValues & { universe: number }>();
  readonly #measures = new Map<string, RowValues>();

  constructor(scope: CellScope, schema: CubeSchema, pieces: readonly RowPiece[]) {
    this.#scope = scope;
    this.#schema = schema;
    this.#pieces = pieces;
    this.cells = this.rows = pieces.reduce((sum, { rows }) => sum + rows, 0);
    for (const name of dimensionNames(schema)) {
      scope.briefly((scratch) => {
        const parts = this.#parts("dimensions", name).map(({ codes, values }) => ({
          values,
          codes: scratch.putCodes(codes),
          cells: codes.length,
        }));
        this.dimensions.set(name, joinDimension(scope, parts, typeOf(schema, name)));
      });
    }
    for (const { column } of schema.distinct) {
      const ids = this.#join(scope, "ids", column);
      this.#ids.set(column, { ...ids, universe: (scope.wasm.largestId(ids.values.pointer, this.rows) >>> 0) + 1 });
    }
    for (const name of summedMeasures(schema)) this.#measures.set(name, this.#join(scope, "measures", name));
    if (schema.rows === false) return;

    this.#order = this.#sort();
    for (const { codes } of this.dimensions.values()) this.#reorder(codes);
    for (const column of [...this.#ids.values(), ...this.#measures.values()]) this.#reorderValues(column);
  }

  #parts<Part = CodedColumn>(role: Role, name: string): Part[] {
    return this.#pieces.map((piece) => piece[role].get(name) as Part);
  }

  /** The pieces' values end to end. */
  #join(scope: CellScope, role: Role, name: string): RowValues {
    const parts = this.#parts<FixedColumn>(role, name);
    const width = parts[0].values.BYTES_PER_ELEMENT;
    const values = { pointer: scope.allocate(this.rows * width), width };
    const present = { pointer: scope.allocate(this.rows), width: 1 };
    let first = 0;
    for (const part of parts) {
      scope.briefly((scratch) => {
        const [{ pointer, width: codeWidth }, { length }] = [scratch.putCodes(part.codes), part.codes];
        scratch.wasm.lookUp(
          pointer,
          codeWidth,
          length,
          scratch.putTable(part.values),
          width,
          values.pointer + first * width,
        );
        scratch.wasm.markPresent(pointer, codeWidth, length, present.pointer + first);
        first += length;
      });
    }
    return { values, present };
  }

  #joinText(scope: CellScope, name: string): TextRows {
    const parts = this.#parts<CodedColumn<Utf8Column>>("details", name);
    const values = parts.reduce((sum, part) => sum + columnLength(part.values), 0);
    const [codes, starts] = [scope.allocate(4 * this.rows), scope.allocate(4 * (values + 1))];
    let [row, value, text] = [0, 0, scope.allocate(parts.reduce((sum, part) => sum + columnBytes(part.values), 0))];
    for (const {
      codes: own,
      values: { bytes, offsets },
    } of parts) {
      scope.kernel.u32(codes + 4 * row, own.length).set(own);
      scope.kernel.write(starts + 4 * value, offsets);
      scope.kernel.write(text, bytes.subarray(offsets[0], offsets[offsets.length - 1]));
      scope.wasm.shift(codes + 4 * row, own.length, 1, value);
      scope.wasm.shift(starts + 4 * value, offsets.length, 0, text - offsets[0]);
      [row, value, text] = [row + own.length, value + offsets.length - 1, text + columnBytes({ bytes, offsets })];
    }
    return { codes, starts, values };
  }

  #sort(): Packed {
    const { rows } = this;
    const schema = this.#schema;
    const order = this.#scope.allocate(4 * rows);
    this.#scope.briefly((scratch) => {
      const time = schema.time?.column;
      const grains = time === undefined ? undefined : this.dimensions.get(time);
      const days = time !== undefined && grains ? daysOfTimes(grains.values, typeOf(schema, time)) : [];
      const rankOf = new Map([...new Set(days)].sort((a, b) => a - b).map((day, i) => [day, i + 1]));
      const ranks = Uint32Array.from([0, ...days.map((day) => rankOf.get(day) as number)]);
      const dayRanks = grains ? scratch.lookUp(grains.codes, rows, ranks) : scratch.zeros(rows, 4);
      const { values, present } = this.#ids.get(mainId(schema) ?? "") ?? {
        values: scratch.zeros(rows, 4),
        present: scratch.zeros(rows, 1),
      };
      const isExact = time !== undefined && detailNames(schema).includes(time);
      const times = isExact ? this.#join(scratch, "details", time).values.pointer : 0;
      scratch.wasm.orderRows(dayRanks.pointer, rankOf.size + 1, values.pointer, present.pointer, times, rows, order);
    });
    return { pointer: order, width: 4 };
  }

  #hasNull(present: Packed): boolean {
    return (
      this.#scope.briefly((scratch) =>
        scratch.wasm.presenceToBits(present.pointer, this.rows, scratch.allocate(this.rows / 8)),
      ) < this.rows
    );
  }

  #reorderValues({ values, present }: RowValues): void {
    this.#reorder(values, ...(this.#hasNull(present) ? [present] : []));
  }

  #reorder(...columns: Packed[]): void {
    for (const { pointer, width } of columns) {
      this.#scope.briefly((scratch) => {
        const sorted = scratch.allocate(this.rows * width);
        scratch.wasm.lookUp((this.#order as Packed).pointer, 4, this.rows, pointer, width, sorted);
        scratch.kernel.bytes.copyWithin(pointer, sorted, sorted + this.rows * width);
      });
    }
  }

  /** Writes the row table. `coded` are the dimensions that need codes of their own. */
  writeTable(file: BlockWriter, coded: Iterable<string>): { rowTable: StoredRowTable; textBytes: number } {
    const schema = this.#schema;
    const details = detailNames(schema);
    const isText = (name: string): boolean => typeOf(schema, name).kind === "text" || isWide(typeOf(schema, name));
    const textBytes = details
      .filter(isText)
      .flatMap((name) => this.#parts<CodedColumn<Utf8Column>>("details", name))
      .reduce((most, { values }) => Math.max(most, columnBytes(values) / (columnLength(values) || 1)), 1);
    return this.#scope.briefly((scope) => {
      const table = new RowTableWriter(scope, file, this.rows, textBytes);
      for (const name of coded) table.addCodes(name, (this.dimensions.get(name) as UsedDimension).codes);
      for (const [name, ids] of this.#ids) table.addIds(name, ids, ids.universe);
      for (const [name, numbers] of this.#measures) table.addNumbers(name, typeOf(schema, name), numbers);
      for (const name of details) {
        scope.briefly((scratch) => {
          if (isText(name)) {
            const text = this.#joinText(scratch, name);
            this.#reorder({ pointer: text.codes, width: 4 });
            return table.addText(name, typeOf(schema, name), text);
          }
          const numbers = this.#join(scratch, "details", name);
          this.#reorderValues(numbers);
          table.addNumbers(name, typeOf(schema, name), numbers);
        });
      }
      return { rowTable: table.finish(), textBytes: table.textBytes };
    });
  }

  universe(column: string): number {
    return this.#ids.get(column)?.universe as number;
  }

  rowCounts(): RollUpCells<Numbers> {
    return (scope, groups, count) => {
      const totals = scope.zeros(count, 8);
      scope.briefly((scratch) => {
        const sizes = scratch.allocateZeroed(4 * count);
        scratch.wasm.countGroups(groups, this.rows, sizes);
        scratch.wasm.widenKeys(sizes, count, totals.pointer);
      });
      return { data: totals, extra: ZEROS };
    };
  }

  measure(own: CellScope, column: string): RollUpCells<Numbers[]> {
    const { values, present } = this.#measures.get(column) as RowValues;
    const doubles = typeOf(this.#schema, column).kind === "double";
    const rows = selectCells(own, this.rows, this.#hasNull(present) ? [{ codes: present, allowed: PRESENT }] : []);
    return (scope, groups, count) => rollUpRowValues(scope, values.pointer, rows, doubles, groups, count);
  }

  sets(_: CellScope, column: string): RollUpCells<UnitedSets> {
    const { values, present } = this.#ids.get(column) as RowValues;
    const inputs = [{ data: values, extra: present }];
    return (scope, groups, count) =>
      uniteGroups(scope, inputs, [{ cells: 0, count: this.rows, groups, ofRows: true }], count, this.universe(column));
  }
}
