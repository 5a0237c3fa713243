// A join on an id, as intersections of the two sides' sets.
import { Bitmap } from "../../../bitmap/bitmap.ts";
import type { Execution, Operator } from "../operator.ts";
import { collectSets, requireWorthwhile, type SetTable } from "./adaptive.ts";
import { batchesOf, evaluateOver, rowIdentity, type ValueTable } from "./batches.ts";
import type { NodeOf } from "./context.ts";

/** A row of each side, or `undefined` for the side that an outer join pads. */
type Pair = (number | undefined)[];

/** So many intersections are held at a time. */
const PAIRS_AT_ONCE = 256;

function pairedUp(sides: ValueTable[], pairs: Pair[]): ValueTable {
  const columns = sides.flatMap((side, i) =>
    side.columns.map((values) => pairs.map((pair) => (pair[i] === undefined ? null : values[pair[i]]))),
  );
  return { length: pairs.length, columns };
}

/** The pairs of rows that meet all of the join's conditions but that on the id. */
function candidatesOf({ keys, condition }: NodeOf<"joinSets">, inputs: Operator[], sides: SetTable[]): Pair[] {
  const [left, right] = sides;
  const values = sides.map((side, i) =>
    keys.map((key) => evaluateOver(i === 0 ? key.left : key.right, inputs[i].columns, side)),
  );
  const rowsByKey = new Map<string, number[]>();
  for (let row = 0; row < right.length; row++) {
    if (!right.ids[row] || keys.some(({ nullsEqual }, i) => !nullsEqual && values[1][i][row] === null)) continue;
    const key = rowIdentity(values[1], row);
    if (!rowsByKey.get(key)?.push(row)) rowsByKey.set(key, [row]);
  }
  const partners = left.ids.map((ids, row) => (ids && rowsByKey.get(rowIdentity(values[0], row))) ?? []);
  requireWorthwhile(
    partners.reduce((count, rows) => count + rows.length, 0),
    left.total + right.total,
  );
  const pairs = partners.flatMap((rows, row) => rows.map((other) => [row, other]));
  if (!condition) return pairs;
  const truths = evaluateOver(
    condition,
    inputs.flatMap(({ columns }) => columns),
    pairedUp(sides, pairs),
  );
  return pairs.filter((_, i) => truths[i] === true);
}

/** Each pair of rows of the result, and its set. */
function* matchesOf({ type }: NodeOf<"joinSets">, sides: SetTable[], pairs: Pair[]): Generator<[Pair, Bitmap | null]> {
  const partners = sides.map((side) => side.ids.map((): Bitmap[] => []));
  for (const pair of pairs) {
    const [a, b] = sides.map((side, i) => side.ids[pair[i] as number] as Bitmap);
    partners[0][pair[0] as number].push(b);
    partners[1][pair[1] as number].push(a);
    if (type !== "semi" && type !== "anti") yield [pair, a.intersection(b)];
  }
  const kept = [type !== "inner" && type !== "right", type === "right" || type === "full"];
  for (const [i, side] of sides.entries()) {
    for (let row = 0; kept[i] && row < side.length; row++) {
      const [own, matched] = [side.ids[row], Bitmap.union(partners[i][row])];
      const pair = i === 0 ? [row, undefined] : [undefined, row];
      if (own) yield [pair, type === "semi" ? own.intersection(matched) : own.difference(matched)];
      else if (type !== "semi") yield [pair, side.sets[row]];
    }
  }
}

export function joinSetsOperator(node: NodeOf<"joinSets">, inputs: Operator[], execution: Execution): Operator {
  const given = node.type === "semi" || node.type === "anti" ? 1 : 2;
  const all = inputs.slice(0, given).flatMap(({ columns }) => columns);
  const isKept = all.map(({ name }) => !node.sides.some(({ sets }) => sets === name));
  const columns = [...all.filter((_, i) => isKept[i]), node.column];
  return {
    columns,
    async *batches() {
      const sides = [
        await collectSets(inputs[0], node.sides[0], execution),
        await collectSets(inputs[1], node.sides[1], execution),
      ];
      let matches: [Pair, Bitmap | null][] = [];
      const flush = (): ReturnType<Operator["batches"]> => {
        const table = pairedUp(
          sides.slice(0, given),
          matches.map(([pair]) => pair),
        );
        const values = [...table.columns.filter((_, i) => isKept[i]), matches.map(([, set]) => set)];
        matches = [];
        return batchesOf(columns, { length: table.length, columns: values }, execution);
      };
      for (const match of matchesOf(node, sides, candidatesOf(node, inputs, sides))) {
        if (match[1]?.size !== 0 && matches.push(match) === PAIRS_AT_ONCE) yield* flush();
        if (execution.checkpoint.due) await execution.checkpoint.pause();
      }
      yield* flush();
    },
  };
}
