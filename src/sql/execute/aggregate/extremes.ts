// min, max and first.
import { comparator } from "../../../values/compare.ts";
import type { DataType } from "../../../values/types.ts";
import { buildVector } from "../../../vector/column-store.ts";
import { valuesOf } from "../../../vector/convert.ts";
import { flatten, gather, gatherNumbers, type RowList, rowsWithout } from "../../../vector/gather.ts";
import { GrowingArray, inSteps } from "../../../vector/growing-array.ts";
import { BATCH_ROWS, flatKindOf, NO_ROW, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { asWords } from "../keys/comparable.ts";
import type { AggregateCall } from "../plan.ts";
import { type Direction, type GroupOrdering, leadingWords } from "../sort/order.ts";
import { type Accumulator, type AggregateKind, type GroupedRows, type MergeValues, pickRows } from "./accumulator.ts";
import { BoxedStates } from "./boxed-states.ts";
import { CollectedRows } from "./collected.ts";

/** The first row of each group, or `NO_ROW`. */
function firstRows({ order, ends }: GroupOrdering, from: number, to: number, scratch: Arena): RowList {
  const rows = scratch.allocate(4 * (to - from));
  scratch.exports.listFirstRows(order, ends, from, to, rows);
  return { rows, length: to - from, hasGaps: true };
}

/**
 * The first column of each group's first row by the last columns. It keeps the rows that may be first by their leading
 * word, and sorts those whenever they are many.
 */
class FirstRows implements Accumulator {
  readonly #types: DataType[];
  readonly #directions: Direction[];
  readonly #arena: Arena;
  readonly #leaders: GrowingArray;
  #held: { rows: CollectedRows; arena: Arena };
  #keptBytes = 0;

  constructor(types: DataType[], directions: Direction[], arena: Arena) {
    this.#types = types;
    this.#directions = directions;
    this.#arena = arena;
    this.#leaders = new GrowingArray(arena, 8);
    this.#held = this.#empty();
  }

  #empty(): { rows: CollectedRows; arena: Arena } {
    const arena = this.#arena.child();
    return { rows: new CollectedRows(this.#types, arena), arena };
  }

  async add(given: GroupedRows, scratch: Arena): Promise<void> {
    const { groups, groupCount, args, length } = given;
    const [direction] = this.#directions;
    await this.#leaders.extend(groupCount);
    const words = direction ? leadingWords(args[args.length - this.#directions.length], direction, scratch) : 0;
    const rows = scratch.allocate(4 * length);
    const { exports } = scratch;
    const leaders = this.#leaders.address;
    const keepsTies = this.#directions.length > 1 || this.#types.at(-1)?.kind === "text";
    let passed = length;
    if (!direction) passed = exports.listFirstOfGroups(groups, length, leaders, rows);
    else if (words) passed = exports.listLeastOfGroups(words, groups, length, keepsTies, leaders, rows);
    await this.#held.rows.add(pickRows(given, { rows, length: passed }, scratch));
    const { rows: held, arena } = this.#held;
    if (held.length > 2 * groupCount && arena.bytes > 2 * this.#keptBytes + 2 ** 20) await this.#dropLosers(groupCount);
  }

  async #dropLosers(groupCount: number): Promise<void> {
    const { rows, arena } = this.#held;
    const ordering = await rows.sort(groupCount, this.#directions);
    const kept = this.#empty();
    const scratch = arena.child();
    await inSteps(arena, groupCount, BATCH_ROWS, (from, to) => {
      scratch.reset();
      const all = firstRows(ordering, from, to, scratch);
      const present = rowsWithout(all.rows, all.length, NO_ROW, scratch);
      const firsts = { rows: gatherNumbers(all.rows, present, scratch), length: present.length };
      const args = rows.columns.map((column) => gather(column, firsts, scratch));
      return kept.rows.add({
        groups: gatherNumbers(rows.groups.address, firsts, scratch),
        args,
        length: firsts.length,
      });
    });
    arena.close();
    [this.#held, this.#keptBytes] = [kept, kept.arena.bytes];
  }

  async finish({ type }: AggregateCall, groupCount: number): Promise<Vector> {
    const { rows } = this.#held;
    const ordering = await rows.sort(groupCount, this.#directions);
    const [values] = rows.columns;
    return buildVector(type, groupCount, this.#arena, (from, to, scratch) =>
      gather(values, firstRows(ordering, from, to, scratch), scratch),
    );
  }
}

/** The least or the greatest number of each group. */
function extremeNumbers(type: DataType, isMin: boolean, merge: MergeValues, arena: Arena): Accumulator {
  const states = new GrowingArray(arena, 8);
  const boxed = new BoxedStates(merge, arena);
  const areDoubles = type.kind === "double";
  return {
    async add({ groups, groupCount, args, length }, scratch) {
      await states.extend(groupCount);
      const flat = flatten(args[0], scratch);
      if (flat.kind !== "boxed") {
        const { data } = areDoubles ? flat : asWords(flat, scratch);
        if (!scratch.exports.keepGreatest(groups, data, length, areDoubles, isMin, states.address)) return;
      }
      const values = valuesOf(flat, scratch);
      for (const [row, group] of scratch.kernel.u32(groups, length).entries()) boxed.add(group, values[row]);
    },
    async finish(_, groupCount) {
      await states.extend(groupCount);
      return buildVector(type, groupCount, arena, (from, to, scratch) => {
        const length = to - from;
        const [data, flags] = [scratch.allocate(8 * length), scratch.allocate(length)];
        const nulls = scratch.exports.finishGreatest(states.at(from), length, areDoubles, isMin, data, flags)
          ? flags
          : 0;
        if (type.kind === "boolean") scratch.exports.integersToFlags(data, length, data);
        return boxed.mergeInto({ kind: flatKindOf(type) ?? "int64", type, length, data, nulls }, from, scratch);
      });
    },
  };
}

function extreme(name: "min" | "max"): AggregateKind {
  const merge = ({ type }: { type: DataType }): MergeValues => {
    const compare = comparator(type);
    return name === "min" ? (a, b) => (compare(a, b) <= 0 ? a : b) : (a, b) => (compare(a, b) >= 0 ? a : b);
  };
  return {
    create({ type }, arena) {
      if (flatKindOf(type) && type.kind !== "text") return extremeNumbers(type, name === "min", merge({ type }), arena);
      return new FirstRows([type], [{ descending: name === "max", nullsFirst: false }], arena);
    },
    edgeOf: ({ args: [by] }) => ({ by, last: name === "max" }),
    ignoresRepeats: true,
    merge,
    mergedBy: name,
  };
}

export const MIN: AggregateKind = extreme("min");
export const MAX: AggregateKind = extreme("max");

export const FIRST: AggregateKind = {
  create: ({ args, order = [] }, arena) =>
    new FirstRows([args[0].type, ...order.map((key) => key.expression.type)], order, arena),
  edgeOf: ({ order: [key, ...others] = [] }) =>
    others.length === 0 ? { by: key?.expression, last: key?.descending ?? false } : undefined,
  required: 0,
  ignoresRepeats: true,
};
