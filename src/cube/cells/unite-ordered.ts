// Unites sets whose entries are in the order of their groups. Threads share the groups, or the sets of a large one.
import type { CellScope } from "./cell-scope.ts";
import { CHUNK_BYTES, flatBitset, SetWriter, type UnionOptions, type UnitedSets } from "./set-writer.ts";
import type { Steps } from "./steps.ts";
import { type CellTask, LEAST_SHARED_WORK, runTasks, STEP_WORK } from "./tasks.ts";

const TASKS_PER_THREAD = 8;
const MOST_TASK_WORK = 2 ** 18;
/** A bitset for each thread, which is then merged, costs little beside a group of this much work for each chunk. */
const SHARED_WORK_PER_CHUNK = 2 ** 12;

export interface OrderedSets {
  entries: number;
  /** For each group, where its entries stop. */
  ends: number;
  groups: number;
  /** Whether the entries are lists of rows' ids, which may repeat. */
  ofRows: boolean;
}

/** The members of the sets, if any are wanted, stay in `scope`. */
export function* uniteOrdered(
  scope: CellScope,
  scratch: CellScope,
  { entries, ends, groups, ofRows }: OrderedSets,
  options: UnionOptions,
): Steps<UnitedSets> {
  const { wasm, kernel } = scratch;
  const endOf = (group: number): number => (group < 0 ? 0 : kernel.u32(ends + 4 * group, 1)[0]);
  const cells = endOf(groups - 1);
  const ids = wasm.sumSizes(entries, cells);
  const borrow = options.borrow === true && !ofRows;
  const keeps = options.members !== false && !(borrow && options.areSingle);
  const out = new SetWriter(scope, scratch, groups, ids, keeps ? ids : 0, options);
  const { chunks, limit, wanted, cursors, threads } = out;

  const taskWork = Math.min(MOST_TASK_WORK, Math.max(LEAST_SHARED_WORK / 4, ids / (TASKS_PER_THREAD * threads)));
  const shared = Math.max(
    SHARED_WORK_PER_CHUNK * chunks,
    2 * taskWork,
    Math.min(2 * MOST_TASK_WORK, ids / (2 * threads)),
  );
  const largeWork = threads > 1 ? shared : Math.max(shared, STEP_WORK);
  const cuts = scratch.allocate(8 * Math.min(groups, 2 + (2 * wasm.mostWork(ids, cells)) / taskWork));
  const skipsSingles = !ofRows && (borrow || !keeps);
  const count = wasm.cutGroups(entries, ends, groups, chunks, skipsSingles, taskWork, largeWork, cuts);

  // A large group pauses with its bits set, so it cannot use the bitsets that all queries share.
  let ownFlats = 0;
  function* uniteLarge(group: number, work: number): Steps {
    ownFlats ||= scratch.allocateZeroed(threads * chunks * CHUNK_BYTES);
    const [first, last] = [entries + 8 * endOf(group - 1), entries + 8 * endOf(group)];
    const size = 8 * Math.ceil(((last - first) / 8) * (taskWork / work));
    const parts: CellTask[] = [];
    for (let start = first; start < last; start += size) {
      const end = Math.min(last, start + size);
      const calls: CellTask["calls"] = [["markSets", start, end, ownFlats, chunks, limit, cursors]];
      parts.push({ work: (work * (end - start)) / (last - first), calls });
    }
    yield* runTasks(scratch, parts, threads === 1);
    wasm.writeMarked(first, last, ownFlats, threads, chunks, limit, wanted + group, cursors, out.entries + 8 * group);
  }

  let step: { first: number; end: number; work: number }[] = [];
  let stepWork = 0;
  function* uniteStep(): Steps {
    const flat = flatBitset(scratch, chunks * threads);
    const tasks = step.map(
      ({ first, end, work }): CellTask => ({
        work,
        calls: [
          ["uniteGroups", entries, ends, first, end, ofRows, flat, chunks, limit, wanted, borrow, cursors, out.entries],
        ],
      }),
    );
    [step, stepWork] = [[], 0];
    // Members are written end to end.
    yield* runTasks(scratch, tasks, options.members !== false || threads === 1);
  }

  for (let cut = 0, first = 0; cut < count; cut++) {
    const [end, work] = kernel.u32(cuts + 8 * cut, 2);
    if (work > largeWork) {
      if (keeps) yield* uniteStep();
      yield* uniteLarge(first, work);
    } else {
      step.push({ first, end, work });
      stepWork += work;
      if (stepWork >= STEP_WORK) yield* uniteStep();
    }
    first = end;
  }
  yield* uniteStep();
  return out.finish();
}
