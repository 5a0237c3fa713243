// A counting sort of cells by their groups. Each thread is a lane, with a cursor of its own in every group.
import type { CellScope } from "./cell-scope.ts";
import type { Feed } from "./grouping.ts";
import type { Steps } from "./steps.ts";
import { type CellCall, type CellSlice, countCells, cutCells, runTasks } from "./tasks.ts";

const WORK_PER_CELL = 3;
const MOST_PIECE_CELLS = 2 ** 19;
/** A lane pays if it has this many cells, and some for each of its cursors. */
const LEAST_LANE_CELLS = { inAll: 2 ** 14, perGroup: 4 };

export class GroupOrder {
  readonly lanes: number;
  /** For each lane, a 32-bit number for each group: how many of its cells the lane has. */
  readonly sizes: number;
  readonly #scope: CellScope;
  readonly #pieces: CellSlice[][];

  private constructor(scope: CellScope, feeds: readonly Feed[], groups: number, mostLanes: number) {
    const cells = countCells(feeds);
    const worthwhile = Math.floor(cells / Math.max(LEAST_LANE_CELLS.inAll, LEAST_LANE_CELLS.perGroup * groups));
    this.lanes = Math.max(1, Math.min(mostLanes, worthwhile));
    this.sizes = scope.allocateZeroed(4 * groups * this.lanes);
    this.#scope = scope;
    const rounds = Math.ceil(cells / (MOST_PIECE_CELLS * this.lanes));
    this.#pieces = cutCells(feeds, Math.ceil(cells / (rounds * this.lanes)));
  }

  static *of(
    scope: CellScope,
    feeds: readonly Feed[],
    groups: number,
    mostLanes = scope.kernel.threads?.count ?? 1,
  ): Steps<GroupOrder> {
    const order = new GroupOrder(scope, feeds, groups, mostLanes);
    yield* order.visit(({ input, first, count }, lane) => [
      "countGroups",
      feeds[input].groups + 4 * first,
      count,
      order.sizes + 4 * groups * lane,
    ]);
    return order;
  }

  /** Makes a call for each slice of the cells. Those of one lane never overlap in time. */
  *visit(callOf: (slice: CellSlice, lane: number) => CellCall): Steps {
    for (let start = 0; start < this.#pieces.length; start += this.lanes) {
      const tasks = this.#pieces.slice(start, start + this.lanes).map((piece, lane) => ({
        work: WORK_PER_CELL * countCells(piece),
        calls: piece.map((slice) => callOf(slice, lane)),
      }));
      yield* runTasks(this.#scope, tasks);
    }
  }
}
