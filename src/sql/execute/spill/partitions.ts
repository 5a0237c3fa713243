// Splits an input that is too large by the hashes of its keys, so that rows with equal keys stay together.
import type { Expression } from "../../../expression/tree.ts";
import { gatherBatch } from "../../../vector/gather.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";
import { coalesced } from "../coalesce.ts";
import { type Evaluated, evaluateAll, evaluated } from "../evaluate.ts";
import { hashable } from "../keys/comparable.ts";
import type { Execution, Operator } from "../operator.ts";
import { SpillFile } from "./spill-file.ts";

/** Files are written once however many partitions there are, while each pass reads all of the input. */
const FILE_BITS = 4;
const PASS_BITS = 2;

export interface Partitions {
  parts: Operator[];
  remove(): Promise<void>;
}

function rowsOfPartition({ batch, result, scratch }: Evaluated<number>, partition: number): Batch {
  const rows = scratch.allocate(4 * batch.length);
  const length = scratch.exports.listRowsWith(result, batch.length, partition, true, rows);
  return gatherBatch(batch, { rows, length }, scratch);
}

/** Each `depth` hashes in its own way, so that a partition can be split again. */
export async function partition(
  input: Operator,
  keys: Expression[],
  depth: number,
  execution: Execution,
): Promise<Partitions> {
  const bits = execution.scratchSpace ? FILE_BITS : PASS_BITS;
  const assign = (batch: Batch, scratch: Arena): number => {
    const { length } = batch;
    const hashes = scratch.allocate(4 * length);
    scratch.exports.fillSequence(depth + 1, 0, length, hashes);
    for (const key of evaluateAll(keys, batch, scratch)) {
      const { kind, data, nulls } = hashable(key, scratch);
      scratch.exports.mixHashes(data, nulls, length, kind === "text", hashes);
    }
    scratch.exports.hashesToPartitions(hashes, length, bits);
    return hashes;
  };
  async function* pass(part: number): AsyncGenerator<Batch> {
    for await (const assigned of evaluated(input.batches(), execution, assign)) yield rowsOfPartition(assigned, part);
  }
  const file = new SpillFile(execution);
  if (execution.scratchSpace) {
    for await (const assigned of evaluated(input.batches(), execution, assign)) {
      for (let part = 0; part < 2 ** bits; part++) {
        const rows = rowsOfPartition(assigned, part);
        if (rows.length > 0) await file.write(part, rows);
      }
    }
  }
  const parts = Array.from({ length: 2 ** bits }, (_, part) => ({
    columns: input.columns,
    batches: () => coalesced(execution.scratchSpace ? file.read(part) : pass(part), input.columns, execution),
  }));
  return { parts, remove: () => file.remove() };
}

/** Runs an operator on each partition of its input in turn. */
export async function* byPartition(
  input: Operator,
  keys: Expression[],
  depth: number,
  execution: Execution,
  run: (part: Operator) => AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const ranges = await input.byIds?.(keys);
  const { parts, remove } = ranges
    ? { parts: ranges, remove: undefined }
    : await partition(input, keys, depth, execution);
  for (const part of parts) yield* run(part);
  await remove?.();
}
