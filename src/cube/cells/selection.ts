import type { CellScope, Packed } from "./cell-scope.ts";
import type { CellList, Feed } from "./grouping.ts";
import { atOnce, type Steps, withScratchScope } from "./steps.ts";
import { type CellCall, type CellTask, columnFrom, runTasks } from "./tasks.ts";

/** A test of one column: a byte for each code, 1 where cells pass. */
export interface CodeTest {
  codes: Packed;
  allowed: Uint8Array;
}

/** A multiple of 64, so that pieces share no word of the marks. */
const PIECE_CELLS = 2 ** 17;

/** Tests that pass few codes go first, as later ones skip each 64 cells of which none is left. */
function bySelectivity(tests: readonly CodeTest[]): CodeTest[] {
  if (tests.length < 2) return [...tests];
  const cost = ({ codes, allowed }: CodeTest): number => {
    let passing = 0;
    for (let code = 0; code < allowed.length; code++) passing += allowed[code];
    return codes.width + passing / allowed.length;
  };
  return tests
    .map((test) => ({ test, cost: cost(test) }))
    .sort((a, b) => a.cost - b.cost)
    .map(({ test }) => test);
}

/** For each input, the cells out of its `count` that pass all its tests. */
export function selectEach(
  scope: CellScope,
  inputs: readonly { count: number; tests: readonly CodeTest[] }[],
): Steps<CellList[]> {
  return withScratchScope(scope, function* (scratch) {
    const pieces: { input: number; first: number; words: number; keep: number }[] = [];
    const tasks: CellTask[] = [];
    for (const [input, { count, tests }] of inputs.entries()) {
      if (tests.length === 0) continue;
      const placed = bySelectivity(tests).map((test) => ({ ...test, table: scratch.put(test.allowed) }));
      const marks = scratch.allocate(8 * Math.ceil(count / 64));
      for (let first = 0; first < count; first += PIECE_CELLS) {
        const size = Math.min(PIECE_CELLS, count - first);
        const [keep, words] = [marks + first / 8, Math.ceil(size / 64)];
        const calls: CellCall[] = [["keepAll", keep, size]];
        for (const { codes, table, allowed } of placed)
          calls.push(["filterCodes", columnFrom(codes, 0, first), codes.width, size, table, allowed.length, keep]);
        calls.push(["countKept", keep, words]);
        pieces.push({ input, first, words, keep });
        tasks.push({ work: (size * tests.length) / 8, calls });
      }
    }
    const kept = yield* runTasks(scratch, tasks);

    const lists = inputs.map(({ count, tests }) => ({ cells: 0, count: tests.length > 0 ? 0 : count }));
    const starts = pieces.map(({ input }, i) => {
      lists[input].count += kept[i];
      return lists[input].count - kept[i];
    });
    for (const [input, list] of lists.entries())
      if (list.count < inputs[input].count) list.cells = scope.allocate(4 * list.count);
    const listing = pieces.flatMap(({ input, first, words, keep }, i): CellTask[] => {
      const { cells } = lists[input];
      if (!cells || !kept[i]) return [];
      return [
        { work: 2 * words + kept[i] / 2, calls: [["listKept", keep, words, first, cells + 4 * starts[i], kept[i]]] },
      ];
    });
    yield* runTasks(scratch, listing);
    return lists;
  });
}

/** The cells, out of `count`, that pass every test. */
export const selectCells = (scope: CellScope, count: number, tests: readonly CodeTest[]): CellList =>
  atOnce(selectEach(scope, [{ count, tests }]))[0];

/** The cells of a feed for which `allowed[codes[codeCells[i]]]` is set. A feed with no groups stays so. */
export function narrowFeed(scope: CellScope, feed: Feed, { codes, allowed }: CodeTest, codeCells: number): Feed {
  const table = scope.put(allowed);
  let count = 0;
  const [cells, groups = 0] = (feed.groups ? [feed.cells, feed.groups] : [feed.cells]).map((list) => {
    const out = scope.allocate(feed.count * 4);
    count = scope.wasm.filterList(list, feed.count, codes.pointer, codes.width, codeCells, table, out);
    return out;
  });
  return { ...feed, cells, groups, count };
}
