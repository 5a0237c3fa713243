// Compares results across engines, which print times and round fractions each in its own way.
import { ok, strictEqual } from "node:assert";

type Cell = string | number;

const TOLERANCE = 1e-9;

function cellOf(value: unknown): Cell {
  const text = String(value);
  return /^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(text) ? Number(text) : text.replace(/(\d)T(\d)/, "$1 $2");
}

function compareRows(left: Cell[], right: Cell[]): number {
  for (const [i, a] of left.entries()) {
    const b = right[i];
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    if (a !== b) return a < b ? -1 : 1;
  }
  return 0;
}

const sorted = (rows: readonly object[]): Cell[][] =>
  rows.map((row) => Object.values(row).map(cellOf)).sort(compareRows);

const agree = (a: Cell, b: Cell): boolean =>
  typeof a === "number" && typeof b === "number" ? Math.abs(a - b) <= TOLERANCE * Math.abs(b) : a === b;

/** Stops the benchmark unless both have the same rows, in any order. */
export function sameRows(what: string, ours: readonly object[], theirs: readonly object[]): void {
  strictEqual(ours.length, theirs.length, `${what}: ${ours.length} rows, and the peer has ${theirs.length}`);
  const expected = sorted(theirs);
  for (const [i, row] of sorted(ours).entries()) {
    const same = row.every((cell, j) => agree(cell, expected[i][j]));
    ok(same, `${what}: [${row}], and the peer has [${expected[i]}]`);
  }
}
