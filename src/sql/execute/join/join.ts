import { BOOLEAN } from "../../../expression/tree.ts";
import { gatherBatch, trueRows } from "../../../vector/gather.ts";
import { zeroedBlock } from "../../../vector/growing-array.ts";
import { type Batch, NO_ROW, sliceBatch, type Vector } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { type Evaluated, evaluateAll, evaluated, keepColumns } from "../evaluate.ts";
import { nullMarksOf } from "../keys/comparable.ts";
import { type Needed, neededWith, onlyNeeded } from "../needed-columns.ts";
import type { Execution, Operator } from "../operator.ts";
import type { JoinNode, PlanColumn } from "../plan.ts";
import { checkIndivisible, isOverBudget } from "../spill/budget.ts";
import { partition } from "../spill/partitions.ts";
import { inBatches } from "../streaming.ts";
import { limitsOf } from "./bands.ts";
import { JoinTable } from "./join-table.ts";
import { beside, flagsVector, type JoinSpec, matches, nullRows, type Probe, unmatchedRows } from "./probe.ts";

/** What `IN` must know of all its right side, when the comparison is the join's only key. */
interface Members {
  hasRows: boolean;
  hasNull: boolean;
}

interface Sides {
  left: Operator;
  right: Operator;
  members: Members | undefined;
  /** How often they have been partitioned. */
  depth: number;
}

const givesPairs = ({ type }: JoinSpec): boolean => type !== "semi" && type !== "anti" && type !== "mark";
const keepsRight = ({ type }: JoinSpec): boolean => type === "right" || type === "full";

function keyed(
  input: Operator,
  join: JoinSpec,
  side: "left" | "right",
  execution: Execution,
): AsyncGenerator<Evaluated<Vector[]>> {
  const keys = join.keys.map((key) => key[side]);
  return evaluated(input.batches(), execution, (batch, scratch) => evaluateAll(keys, batch, scratch));
}

function noteMembers(members: Members | undefined, { result, scratch }: Evaluated<Vector[]>): void {
  if (!members) return;
  members.hasRows = true;
  members.hasNull ||= nullMarksOf(result[0], scratch) !== 0;
}

/** Gives `undefined` if the right side outgrows the pool, and partitioning can split it. */
async function build(
  join: JoinSpec,
  { right, members, depth }: Sides,
  arena: Arena,
  execution: Execution,
): Promise<JoinTable | undefined> {
  const needsRows = givesPairs(join) || join.condition || join.membership;
  const table = new JoinTable(join.keys, needsRows ? join.carried.right : undefined, arena);
  for await (const found of keyed(right, join, "right", execution)) {
    noteMembers(members, found);
    await table.add(keepColumns(found.batch, join.carried.right), found.result, keepsRight(join), found.scratch);
    if (!needsRows && join.keys.length === 0) break;
    if (!isOverBudget(arena, depth)) continue;
    if (table.keyCount > 1) return undefined;
    checkIndivisible(arena, "The rows that a join matches with one key", "Filter or group them first");
  }
  await table.finish(limitsOf(join.condition, join.carried));
  return table;
}

/** The left rows that a semi, anti or mark join gives. */
function verdicts({ type, mark }: JoinSpec, { batch, matched, unknown, scratch }: Probe): Batch {
  const { length } = batch;
  if (type === "anti") {
    const doubtful = unknown ? trueRows(flagsVector(unknown, 0, length), scratch) : undefined;
    if (doubtful) scratch.exports.flagRows(doubtful.rows, doubtful.length, matched);
    return unmatchedRows(batch, matched, scratch);
  }
  if (type === "semi") return gatherBatch(batch, trueRows(flagsVector(matched, 0, length), scratch), scratch);
  if (unknown) scratch.exports.clearFlagged(matched, length, unknown);
  return { length, columns: new Map(batch.columns).set(mark as string, flagsVector(matched, unknown, length)) };
}

function unknownFlags(
  join: JoinSpec,
  members: Members | undefined,
  { batch, result, scratch }: Evaluated<Vector[]>,
): number {
  if (join.membership) return scratch.allocateZeroed(batch.length);
  if (!members?.hasRows) return 0;
  const nulls = members.hasNull ? 0 : nullMarksOf(result[0], scratch);
  if (!members.hasNull && !nulls) return 0;
  const flags = scratch.allocate(batch.length);
  if (nulls) scratch.kernel.bytes.copyWithin(flags, nulls, nulls + batch.length);
  else scratch.kernel.u8(flags, batch.length).fill(1);
  return flags;
}

async function* probeAll(
  join: JoinSpec,
  sides: Sides,
  table: JoinTable,
  arena: Arena,
  execution: Execution,
): AsyncGenerator<Batch> {
  const { type } = join;
  if (table.isEmpty && (type === "inner" || type === "semi" || type === "right")) return;
  const rightMatched = keepsRight(join) ? await zeroedBlock(arena, table.rows.length) : 0;
  const hasTest = join.condition !== undefined || join.membership !== undefined;
  for await (const found of keyed(sides.left, join, "left", execution)) {
    const { result, scratch } = found;
    const batch = keepColumns(found.batch, join.carried.left);
    const groups = await table.find(result, batch.length, keepsRight(join), scratch);
    if (type === "left" && table.isUnique && !hasTest) {
      yield beside(batch, gatherBatch(table.rows, { rows: groups, length: batch.length, hasGaps: true }, scratch));
      continue;
    }
    const matched = type === "inner" || type === "right" ? 0 : scratch.allocateZeroed(batch.length);
    const probe = { batch, groups, matched, unknown: unknownFlags(join, sides.members, found), scratch };
    if (!givesPairs(join) && !hasTest) scratch.exports.flagRowsWith(groups, batch.length, NO_ROW, false, matched);
    else
      for await (const pairs of matches(join, table, probe, rightMatched, execution)) if (givesPairs(join)) yield pairs;
    if (!givesPairs(join)) yield verdicts(join, probe);
    else if (matched) {
      const alone = unmatchedRows(batch, matched, scratch);
      yield beside(alone, nullRows(join.carried.right, alone.length));
    }
  }
  if (!rightMatched) return;
  const { rows } = table;
  yield* inBatches(rows.length, execution, (start, end, scratch) => {
    const alone = unmatchedRows(sliceBatch(rows, start, end), rightMatched + start, scratch);
    return beside(nullRows(join.carried.left, alone.length), alone);
  });
}

/** If the right side outgrows the pool, it joins matching partitions of both sides in turn. */
async function* joinRows(join: JoinSpec, sides: Sides, execution: Execution): AsyncGenerator<Batch> {
  const arena = execution.workspace.arena();
  try {
    const table = await build(join, sides, arena, execution);
    if (table) return yield* probeAll(join, sides, table, arena, execution);
  } finally {
    arena.close();
  }
  const { members, depth } = sides;
  if (members && depth === 0)
    for await (const found of keyed(sides.right, join, "right", execution)) noteMembers(members, found);
  const rights = await partition(
    sides.right,
    join.keys.map((key) => key.right),
    depth,
    execution,
  );
  const lefts = await partition(
    sides.left,
    join.keys.map((key) => key.left),
    depth,
    execution,
  );
  for (const [i, left] of lefts.parts.entries()) {
    yield* joinRows(join, { left, right: rights.parts[i], members, depth: depth + 1 }, execution);
  }
  await Promise.all([lefts.remove(), rights.remove()]);
}

export function joinOperator(
  node: Omit<JoinNode, "kind" | "left" | "right">,
  left: Operator,
  right: Operator,
  execution: Execution,
  needed: Needed,
): Operator {
  const { membership, keys, condition, type, mark } = node;
  const isPlainIn = membership !== undefined && keys.length === 0 && !condition;
  const read = neededWith(needed, isPlainIn ? [] : [condition, membership?.left, membership?.right]);
  const carried = { left: onlyNeeded(left.columns, read), right: onlyNeeded(right.columns, read) };
  const join: JoinSpec = isPlainIn ? { type, mark, keys: [membership], carried } : { ...node, carried };
  const marks: PlanColumn[] = type === "mark" ? [{ name: mark as string, type: BOOLEAN }] : [];
  const columns = onlyNeeded([...left.columns, ...(givesPairs(join) ? right.columns : marks)], needed);
  return {
    columns,
    async *batches() {
      const members = isPlainIn ? { hasRows: false, hasNull: false } : undefined;
      for await (const batch of joinRows(join, { left, right, members, depth: 0 }, execution))
        yield keepColumns(batch, columns);
    },
  };
}
