import { cubeModule } from "../../kernel/generated/cube.ts";
import type { Codes } from "../../values/coded-column.ts";
import { CellScope, type Packed, sequence } from "./cell-scope.ts";
import { CellGrouping, type Key, numberWideKeys } from "./grouping.ts";
import { atOnce } from "./steps.ts";

export interface Combinations {
  count: number;
  /** Each row's combination. */
  ofRow: Uint32Array;
  /** For each column, its code in each combination. */
  codes: Uint32Array[];
}

/** A key of one input that is its codes as they stand, which go up to `values`. */
export function plainKey(scope: CellScope, codes: Packed, values: number): Key {
  return { radix: values + 1, parts: [{ codes, map: scope.put(sequence(values + 1)), cells: 0 }] };
}

/** The distinct combinations of codes among rows. `values` is each column's largest code. */
export function combinationsOf(columns: { codes: Codes; values: number }[], rows: number): Combinations {
  return new CellScope(cubeModule.recent).briefly((scope) => {
    const keys = columns.map(({ codes, values }) => plainKey(scope, scope.putCodes(codes), values));
    const grouping = atOnce(CellGrouping.of(scope, [{ cells: 0, count: rows }], keys));
    return {
      count: grouping.count,
      ofRow: scope.kernel.u32(grouping.feeds[0].groups, rows).slice(),
      codes: keys.map((key) => scope.kernel.u32(grouping.valuesOf(key).pointer, grouping.count).slice()),
    };
  });
}

/** Each different number once, and for each of the numbers its code among those, in as few bytes as that takes. */
export function distinctNumbers(numbers: BigInt64Array): { values: BigInt64Array; codes: Codes } {
  return new CellScope(cubeModule.recent).briefly((scope) => {
    const { wasm, kernel } = scope;
    const { length } = numbers;
    const [wide, keys, examples] = [scope.put(numbers), scope.allocate(4 * length), scope.allocate(4 * length)];
    const count = atOnce(numberWideKeys(scope, wide, length, keys, examples));
    wasm.shift(keys, length, 0, 1);
    const values = BigInt64Array.from(kernel.u32(examples, count), (example) => numbers[example]);
    return {
      values,
      codes: new (count < 2 ** 8 ? Uint8Array : count < 2 ** 16 ? Uint16Array : Uint32Array)(kernel.u32(keys, length)),
    };
  });
}
