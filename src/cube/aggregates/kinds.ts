// The numbers that cells keep of their rows. Each kind says here how it starts from a row, rolls up, is stored and is read.
import { type CellScope, type Packed, ZEROS } from "../cells/cell-scope.ts";
import type { CellList, Feed } from "../cells/grouping.ts";

export const MEASURE_KINDS = ["count", "sum", "min", "max"] as const;
export type MeasureKind = (typeof MEASURE_KINDS)[number];

/** A number that cells keep of their rows. */
export type NumberField = { kind: "rows" } | { kind: MeasureKind; column: string };

/** A field's values. `extra` holds a sum's carries, and for a least or greatest value is 0 where a cell has none. */
export interface Numbers {
  data: Packed;
  extra: Packed;
}

/** A column of rows: its values, which are 0 for NULL, and a byte for each row that is 0 for NULL and else 1. */
export interface RowValues {
  values: Packed;
  present: Packed;
}

/** The arguments that every kernel takes for the cells of a feed, and for the totals that it adds them to. */
type Lane = [cells: number, groups: number, count: number, totals: number];

interface NumberAggregate {
  /** The blocks that hold its data and its extra, for the measure at a place. */
  blocks(place: number): string[];
  /** How many of those blocks are its own. A further one belongs to the count. */
  ownBlocks: number;
  /** Whether it is in the measure's type, and so widens with it. */
  isTyped: boolean;
  /** The bytes of each group's `extra` while it rolls up. */
  extraWidth: number;
  /** Each row as a cell of its own. */
  ofRows(rows: RowValues): Numbers;
  add(scope: CellScope, input: Numbers, lane: Lane, extras: number, doubles: boolean): void;
}

const counting = (blocks: NumberAggregate["blocks"]): NumberAggregate => ({
  blocks,
  ownBlocks: 1,
  isTyped: false,
  extraWidth: 0,
  ofRows: ({ present }) => ({ data: present, extra: ZEROS }),
  add: ({ wasm }, { data }, lane) => wasm.addCounts(data.pointer, data.width, ...lane),
});

const extreme = (kind: "min" | "max"): NumberAggregate => ({
  blocks: (place) => [`${kind}${place}`, `count${place}`],
  ownBlocks: 1,
  isTyped: true,
  extraWidth: 1,
  ofRows: ({ values, present }) => ({ data: values, extra: present }),
  add: ({ wasm }, { data, extra }, lane, extras, doubles) =>
    wasm.keepExtremes(data.pointer, data.width, extra.pointer, extra.width, ...lane, extras, doubles, kind === "max"),
});

export const NUMBER_AGGREGATES: Record<NumberField["kind"], NumberAggregate> = {
  rows: counting(() => ["rows"]),
  count: counting((place) => [`count${place}`]),
  sum: {
    blocks: (place) => [`sum${place}`, `carry${place}`],
    ownBlocks: 2,
    isTyped: true,
    extraWidth: 8,
    ofRows: ({ values }) => ({ data: values, extra: ZEROS }),
    add: ({ wasm }, { data, extra }, lane, extras, doubles) =>
      wasm.addSums(data.pointer, data.width, extra.pointer, extra.width, ...lane, extras, doubles),
  },
  min: extreme("min"),
  max: extreme("max"),
};

/** Rolls the inputs' numbers up to `groups` totals of 64 bits. */
export function rollUpNumbers(
  scope: CellScope,
  kind: NumberField["kind"],
  doubles: boolean,
  inputs: readonly Numbers[],
  feeds: readonly Feed[],
  groups: number,
): Numbers {
  const { extraWidth, add } = NUMBER_AGGREGATES[kind];
  const totals = { data: scope.zeros(groups, 8), extra: extraWidth ? scope.zeros(groups, extraWidth) : ZEROS };
  feeds.forEach(({ cells, groups, count }, input) => {
    add(scope, inputs[input], [cells, groups, count, totals.data.pointer], totals.extra.pointer, doubles);
  });
  return totals;
}

/** Every kind of a measure at once, in the order of `MEASURE_KINDS`, from the 64-bit values of the listed rows. */
export function rollUpRowValues(
  scope: CellScope,
  values: number,
  { cells, count }: CellList,
  doubles: boolean,
  groupOfRow: number,
  groups: number,
): Numbers[] {
  const [counts, sums, carries, leasts, greatests, seen] = [8, 8, 8, 8, 8, 1].map((width) =>
    scope.zeros(groups, width),
  );
  const totals = [
    counts.pointer,
    sums.pointer,
    carries.pointer,
    leasts.pointer,
    greatests.pointer,
    seen.pointer,
  ] as const;
  scope.wasm.addRowValues(values, cells, count, groupOfRow, doubles, ...totals);
  return [
    { data: counts, extra: ZEROS },
    { data: sums, extra: carries },
    { data: leasts, extra: seen },
    { data: greatests, extra: seen },
  ];
}
