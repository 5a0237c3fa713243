// Matches batches of the left side with the stored right side.
import { evaluate } from "../../../expression/evaluate/evaluate.ts";
import { BOOLEAN, INTEGER } from "../../../expression/tree.ts";
import { comparator } from "../../../values/compare.ts";
import { valuesOf } from "../../../vector/convert.ts";
import {
  gatherBatch,
  gatherNumbers,
  type RowList,
  rowsWithout,
  trueRows,
  unflaggedRows,
} from "../../../vector/gather.ts";
import { type Batch, constantVector, type FlatVector, type IdVector, NO_ROW } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { columnOf, evaluateAll, evaluated } from "../evaluate.ts";
import type { Execution } from "../operator.ts";
import type { JoinNode, PlanColumn } from "../plan.ts";
import type { JoinTable, Pairs } from "./join-table.ts";

export type JoinSpec = Pick<JoinNode, "type" | "keys" | "condition" | "mark" | "membership"> & {
  /** The columns of each side that the condition or the consumer reads. */
  carried: { left: PlanColumn[]; right: PlanColumn[] };
};

/** A left batch, and which of its rows have matched, or might have but for a NULL. */
export interface Probe {
  batch: Batch;
  groups: number;
  matched: number;
  unknown: number;
  scratch: Arena;
}

export const beside = (left: Batch, right: Batch): Batch => ({
  length: left.length,
  columns: new Map([...left.columns, ...right.columns]),
});

export function nullRows(columns: PlanColumn[], length: number): Batch {
  return { length, columns: new Map(columns.map(({ name, type }) => [name, constantVector(null, type, length)])) };
}

export function flagsVector(data: number, nulls: number, length: number): FlatVector {
  return { kind: "boolean", type: BOOLEAN, length, data, nulls };
}

/** Lists of rows ride along with their pairs as columns, so that they are cut and filtered with them. */
const [LEFT_ROW, RIGHT_ROW] = ["\0left", "\0right"];
const asColumn = ({ rows, length }: RowList): IdVector => ({
  kind: "id",
  type: INTEGER,
  length,
  data: rows,
  bound: NO_ROW,
});

/** The pairs for which a membership's comparison is true, and those for which it is NULL. */
function compareMembers({ left, right }: NonNullable<JoinSpec["membership"]>, pairs: Batch, scratch: Arena): RowList[] {
  const [lefts, rights] = evaluateAll([left, right], pairs, scratch).map((vector) => valuesOf(vector, scratch));
  const compare = comparator(left.type);
  const [equal, unknown]: number[][] = [[], []];
  for (let row = 0; row < pairs.length; row++) {
    if (lefts[row] === null || rights[row] === null) unknown.push(row);
    else if (compare(lefts[row], rights[row]) === 0) equal.push(row);
  }
  return [equal, unknown].map((rows) => ({ rows: scratch.put(Uint32Array.from(rows)), length: rows.length }));
}

function* pairBatches(table: JoinTable, { batch, groups, scratch }: Probe): Generator<Batch> {
  const { rows } = table;
  const own = scratch.child();
  const join = ({ lefts, rights }: Pairs): Batch => {
    const left = table.isUnique && lefts.length === batch.length ? batch : gatherBatch(batch, lefts, own);
    const columns = new Map([...left.columns, ...gatherBatch(rows, rights, own).columns]);
    return { length: lefts.length, columns: columns.set(LEFT_ROW, asColumn(lefts)).set(RIGHT_ROW, asColumn(rights)) };
  };
  if (table.isUnique) {
    const lefts = rowsWithout(groups, batch.length, NO_ROW, own);
    const rights = lefts.length === batch.length ? groups : gatherNumbers(groups, lefts, own);
    if (lefts.length > 0) yield join({ lefts, rights: { rows: rights, length: lefts.length } });
    return;
  }
  for (const pairs of table.pairs(groups, batch, scratch)) {
    own.reset();
    yield join(pairs);
  }
}

/** The joined rows of one left batch. It flags the rows that match, on the right too if there is a `rightMatched`. */
export async function* matches(
  join: JoinSpec,
  table: JoinTable,
  probe: Probe,
  rightMatched: number,
  execution: Execution,
): AsyncGenerator<Batch> {
  const { condition, membership } = join;
  const flag = (pairs: Batch, side: string, flags: number): void =>
    probe.scratch.exports.flagRows((columnOf(pairs, side) as IdVector).data, pairs.length, flags);
  const test = (all: Batch, scratch: Arena): Batch[] => {
    const pairs = condition ? gatherBatch(all, trueRows(evaluate(condition, all, scratch), scratch), scratch) : all;
    if (!membership || pairs.length === 0) return [pairs];
    return compareMembers(membership, pairs, scratch).map((rows) => gatherBatch(pairs, rows, scratch));
  };
  const tested = condition || membership ? evaluated(pairBatches(table, probe), execution, test) : undefined;
  for await (const found of tested ?? pairBatches(table, probe)) {
    const [pairs, unknown] = "result" in found ? found.result : [found];
    if (unknown) flag(unknown, LEFT_ROW, probe.unknown);
    if (probe.matched) flag(pairs, LEFT_ROW, probe.matched);
    if (rightMatched) flag(pairs, RIGHT_ROW, rightMatched);
    yield pairs;
  }
}

export function unmatchedRows(batch: Batch, matched: number, scratch: Arena): Batch {
  return gatherBatch(batch, unflaggedRows(matched, batch.length, scratch), scratch);
}
