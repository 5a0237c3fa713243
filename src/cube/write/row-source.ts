// A segment's rows in kernel memory, in the order of the row table.

import { reserveMemory } from "../../kernel/reserve.ts";
import type { BlockWriter } from "../../store/blocks.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { type Numbers, type RowValues, rollUpRowValues } from "../aggregates/kinds.ts";
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import { selectCells } from "../cells/selection.ts";
import type { UnitedSets } from "../cells/set-writer.ts";
import { uniteGroups } from "../cells/union.ts";
import { type CubeSchema, detailNames, dimensionNames, mainId, summedMeasures, typeOf } from "../model/schema.ts";
import { RowTableWriter, type TextRows } from "../rows/encode-pages.ts";
import type { StoredRowTable } from "../segment/segment.ts";
import { daysOfTimes } from "../segment/times.ts";
import { type CellSource, joinDimension, type RollUpCells, type UsedDimension } from "./cell-source.ts";
import { countKept, type FixedRole, type RowInput } from "./row-input.ts";

const RESERVED_BYTES_PER_ROW = 320;
const PRESENT = Uint8Array.of(0, 1);

export class OrderedRows implements CellSource {
  readonly cells: number;
  readonly rows: number;
  readonly dimensions = new Map<string, UsedDimension>();
  readonly #scope: CellScope;
  readonly #schema: CubeSchema;
  readonly #inputs: readonly RowInput[];
  /** The address of each input's list of kept rows, or 0. */
  readonly #kept: number[];
  /** How many rows the inputs have, kept or not. */
  readonly #inputRows: number;
  /** The kept rows in their new order. Absent if they have it, and for a cube that keeps no rows, where any order will do. */
  readonly #order: Packed | undefined;
  readonly #ids = new Map<string, RowValues & { universe: number }>();
  readonly #measures = new Map<string, RowValues>();

  constructor(scope: CellScope, schema: CubeSchema, inputs: readonly RowInput[]) {
    this.#scope = scope;
    this.#schema = schema;
    this.#inputs = inputs;
    this.#inputRows = inputs.reduce((sum, { rows }) => sum + rows, 0);
    reserveMemory(scope.kernel, this.#inputRows * RESERVED_BYTES_PER_ROW);
    this.#kept = inputs.map(({ kept }) => (kept ? scope.put(kept) : 0));
    this.cells = this.rows = inputs.reduce((sum, input) => sum + countKept(input), 0);
    for (const name of dimensionNames(schema)) {
      scope.briefly((scratch) => {
        const parts = inputs.map((input, i) => {
          const [all, cells] = [input.dimension(scratch, name), countKept(input)];
          return { ...all, codes: scratch.take(all.codes, { cells: this.#kept[i], count: cells }), cells };
        });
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

  /** Moves the kept ones of an input's rows to the start of a column of it. */
  #dropRows(input: number, { pointer, width }: Packed): void {
    const kept = this.#kept[input];
    if (kept) this.#scope.wasm.lookUp(kept, 4, countKept(this.#inputs[input]), pointer, width, pointer);
  }

  /** The inputs' values end to end. */
  #join(scope: CellScope, role: FixedRole, name: string): RowValues {
    const width = role === "ids" ? 4 : 8;
    const [values, present] = [scope.allocate(this.#inputRows * width), scope.allocate(this.#inputRows)];
    const from = (row: number): RowValues => ({
      values: { pointer: values + row * width, width },
      present: { pointer: present + row, width: 1 },
    });
    let row = 0;
    for (const [i, input] of this.#inputs.entries()) {
      const own = from(row);
      scope.briefly((scratch) => input.write(scratch, role, name, own));
      this.#dropRows(i, own.values);
      this.#dropRows(i, own.present);
      row += countKept(input);
    }
    return from(0);
  }

  #joinText(scope: CellScope, name: string): TextRows {
    const parts = this.#inputs.map((input) => input.text(name));
    const total = (size: "values" | "bytes"): number => parts.flat().reduce((sum, part) => sum + part[size], 0);
    const [codes, starts] = [scope.allocate(4 * this.#inputRows), scope.allocate(4 * (total("values") + 1))];
    let [row, value, text] = [0, 0, scope.allocate(total("bytes"))];
    for (const [i, input] of this.#inputs.entries()) {
      let end = codes + 4 * row;
      for (const part of parts[i]) {
        scope.briefly((scratch) => part.write(scratch, end, starts + 4 * value, text));
        scope.wasm.shift(end, part.rows, 1, value);
        scope.wasm.shift(starts + 4 * value, part.values + 1, 0, text);
        [end, value, text] = [end + 4 * part.rows, value + part.values, text + part.bytes];
      }
      this.#dropRows(i, { pointer: codes + 4 * row, width: 4 });
      row += countKept(input);
    }
    return { codes, starts, values: value };
  }

  #sort(): Packed | undefined {
    const { rows } = this;
    const schema = this.#schema;
    const order = this.#scope.allocate(4 * rows);
    return this.#scope.briefly((scratch) => {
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
      if (scratch.wasm.areRowsInOrder(dayRanks.pointer, values.pointer, present.pointer, times, rows)) return undefined;
      scratch.wasm.orderRows(dayRanks.pointer, rankOf.size + 1, values.pointer, present.pointer, times, rows, order);
      return { pointer: order, width: 4 };
    });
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
    const order = this.#order;
    if (!order) return;
    for (const { pointer, width } of columns) {
      this.#scope.briefly((scratch) => {
        const sorted = scratch.allocate(this.rows * width);
        scratch.wasm.lookUp(order.pointer, 4, this.rows, pointer, width, sorted);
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
      .flatMap((name) => this.#inputs.flatMap((input) => input.text(name)))
      .reduce((most, { values, bytes }) => Math.max(most, bytes / (values || 1)), 1);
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
