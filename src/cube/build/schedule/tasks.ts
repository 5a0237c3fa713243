// The tasks of a build. Each reads only its arguments and immutable files, and writes only files under new random
// names, so one that fails halfway or runs twice harms nothing. Arguments and results are plain, cloneable data.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import { mergeRuns } from "../../../global-dictionary/merge-runs.ts";
import { numberPart } from "../../../global-dictionary/number-part.ts";
import { pruneRun } from "../../../global-dictionary/prune-run.ts";
import type { ReadRequest, Split } from "../../../input/index.ts";
import type { Task } from "../../../runtime/executor.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import type { DictionaryState, Run } from "../../../store/manifest.ts";
import type { PackedValues } from "../../../values/coded-column.ts";
import type { ColumnType } from "../../../values/types.ts";
import { type Table, widenTable } from "../../columns/table.ts";
import { type CubeSchema, cuboidColumns, rowColumns, typeOf } from "../../model/schema.ts";
import type { CuboidChoice, RowPiece, SegmentEntry } from "../../segment/segment.ts";
import { rewriteSegments } from "../../write/rewrite.ts";
import { writeRows, writeSegment } from "../../write/write-segment.ts";
import { sizeRows, sketchKeys, sketchSegment, weigh } from "../assemble/estimate-tasks.ts";
import { type BatchSlice, loadPiece, splitPiece } from "../assemble/pieces.ts";
import { dropRepeats, type EarlierRows } from "../drop-repeats/drop-repeats.ts";
import { combineKeys, spreadIds } from "../encode-ids/combine-tasks.ts";
import { type KeyRange, type ListedKeys, mergeSlices } from "../encode-ids/key-list.ts";
import { withPageLimit } from "../encode-ids/page-limit.ts";
import { type PreparedBatch, prepareBatch } from "../extract/batch.ts";
import { hasRowLogic, tableOfBatch } from "../extract/requests.ts";
import type { MatchTask } from "../match-rows/match-task.ts";
import type { Saved } from "./scratch.ts";
import type { TaskContext } from "./task-context.ts";
import { keepWarm } from "./warm-kernels.ts";

/** Reads a split. Its batches are prepared at once, or saved as they are if that takes the final types. */
async function extract(
  context: TaskContext,
  { split, request, schema, sampled }: { split: Split; request: ReadRequest; schema: CubeSchema; sampled?: boolean },
) {
  const reader = await context.read(split, request);
  const types: [name: string, type: ColumnType][] = [];
  const prepared: PreparedBatch[] = [];
  const waiting: Saved<Table>[] = [];
  for await (const batch of reader) {
    const table = tableOfBatch(batch, request.columns);
    for (const [name, { type }] of table.columns) types.push([name, type]);
    if (table.rows === 0) continue;
    if (hasRowLogic(schema)) waiting.push(await context.scratch.save(table));
    else prepared.push(await prepareBatch(context.scratch, schema, table, sampled));
  }
  return { report: reader.report, split, types, prepared, waiting };
}

/** Joins, filters and computes a batch that waited for the final types. */
async function prepare(
  { scratch }: TaskContext,
  task: {
    schema: CubeSchema;
    file: string;
    table: Saved<Table>;
    lookups: Saved<Map<string, Table>>;
    sampled?: boolean;
  },
) {
  const { schema } = task;
  // Most builds have no such step, and their workers start sooner without the code of expressions.
  const { compileFormulas } = await import("../transform/expressions.ts");
  const { applyRowLogic } = await import("../transform/row-logic.ts");
  const typed = widenTable(await scratch.load<Table>(task.table), (name) => typeOf(schema, name));
  const lookups = await scratch.load<Map<string, Table>>(task.lookups);
  const table = applyRowLogic(typed, await compileFormulas(schema, task.file), lookups, [
    ...new Set([...cuboidColumns(schema), ...rowColumns(schema)]),
  ]);
  return table.rows > 0 ? prepareBatch(scratch, schema, table, task.sampled) : undefined;
}

/** One range of a dictionary, and where the batches' keys in it are. */
export interface PartRequest {
  state: DictionaryState;
  areIds: boolean;
  range: KeyRange;
  slices: Saved<ListedKeys>[];
}

/** Finds the ids of each part's keys, and stores those that are new. */
async function number({ store, scratch }: TaskContext, task: { parts: PartRequest[]; pageBytes: number }) {
  const numberOne = async ({ state, areIds, range, slices }: PartRequest) =>
    numberPart(store, state, await mergeSlices(scratch, slices, range), areIds);
  return scratch.save(await withPageLimit(task.pageBytes, () => inParallel(task.parts, numberOne)));
}

/** Merges a dictionary's runs, if that is due. */
function compact({ store }: TaskContext, task: { state: DictionaryState; pageBytes: number }) {
  return withPageLimit(task.pageBytes, () => mergeRuns(store, task.state));
}

/** Writes a run again with only the keys of some ids, which come as the bytes of a `Bitmap`. */
function prune({ store }: TaskContext, task: { run: Run; base: number; kept: Uint8Array; pageBytes: number }) {
  return withPageLimit(task.pageBytes, () => pruneRun(store, task.run, task.base, Bitmap.fromBytes(task.kept)));
}

/** Cuts a batch that many segments share into runs, so that its values are read once and not by each of them. */
async function route({ scratch }: TaskContext, task: { schema: CubeSchema; batch: BatchSlice; runs: number[] }) {
  return scratch.save(splitPiece(await loadPiece(scratch, task.schema, task.batch), task.runs));
}

/** Makes one segment, unless the model's key drops all its rows. */
async function assemble(
  context: TaskContext,
  task: { schema: CubeSchema; cuboids: CuboidChoice[]; parts: (BatchSlice | Saved<RowPiece>)[]; earlier?: EarlierRows },
) {
  const { store, scratch } = context;
  const { schema, earlier } = task;
  const pieces: RowPiece[] = [];
  for (const part of task.parts) {
    pieces.push(await ("saved" in part ? loadPiece(scratch, schema, part) : scratch.load<RowPiece>(part)));
  }
  if (!earlier) return writeSegment(store, schema, pieces, task.cuboids);
  const inputs = await dropRepeats(context, schema, pieces.splice(0), earlier);
  return inputs.length > 0 ? writeRows(store, schema, inputs, task.cuboids) : undefined;
}

/** Finds how many of some days' rows came before. */
async function match(context: TaskContext, task: MatchTask) {
  return (await import("../match-rows/match-task.ts")).matchTask(context, task);
}

/** Makes one segment out of stored ones. */
function merge({ store }: TaskContext, task: { schema: CubeSchema; segments: SegmentEntry[]; cuboids?: string[][] }) {
  return rewriteSegments(store, task.schema, task.segments, { cuboids: task.cuboids });
}

/** Writes a segment, or one day of it, again without the rows of some ids and values. */
function eraseRows(
  { store }: TaskContext,
  task: {
    schema: CubeSchema;
    segment: SegmentEntry;
    day?: number | null;
    removeIds: Map<string, Uint8Array>;
    removeValues: Map<string, PackedValues>;
  },
) {
  const { schema, segment, day, removeValues } = task;
  const removeIds = new Map(Array.from(task.removeIds, ([column, ids]) => [column, Bitmap.fromBytes(ids)]));
  const keepDay = day === undefined ? undefined : (other: number | null): boolean => other === day;
  return rewriteSegments(store, schema, [segment], { keepDay, removeIds, removeValues });
}

const TASKS = {
  extract,
  prepare,
  combine: combineKeys,
  number,
  spreadIds,
  compact,
  route,
  assemble,
  match,
  merge,
  eraseRows,
  prune,
  weigh,
  sizeRows,
  sketchKeys,
  sketchSegment,
};

export type TaskKind = keyof typeof TASKS;
export type TaskInput<Kind extends TaskKind> = Parameters<(typeof TASKS)[Kind]>[1];
export type TaskResult<Kind extends TaskKind> = Awaited<ReturnType<(typeof TASKS)[Kind]>>;

export async function runTask(context: TaskContext, task: Task): Promise<unknown> {
  const kind = task.kind as TaskKind;
  keepWarm(kind);
  const result = await TASKS[kind](context, task.input as never);
  // A reader gives its kernel back only now.
  keepWarm(kind);
  return result;
}
