// The functions that find, cut and join text, and read JSON, on UTF-8.
import { BATCH_TEXT_BYTES, BatchTooLarge } from "../../vector/vector.ts";
import { notJson } from "../scalars/json.ts";
import { requireTextLength } from "../scalars/scalar.ts";
import { ExpressionError } from "../sql-text.ts";
import { INTEGER, TEXT } from "../tree.ts";
import { compareRows } from "./compare.ts";
import { addIntegers, firstOutside } from "./integers.ts";
import { flatOf, type Implementation, integer, nullOnNull, type Operand, requireLane, rowValues } from "./operand.ts";
import type { Rows } from "./rows.ts";

const LARGEST_INTEGER = 2n ** 63n - 1n;

/** A function whose kernel takes a lane of each argument, and fills one. */
function onLanes(loop: (out: number, lanes: number[], rows: Rows, args: Operand[]) => void): Implementation {
  return nullOnNull((args, rows, { type }) => {
    const out = rows.newLane();
    loop(
      out,
      args.map((arg) => requireLane(arg, rows)),
      rows,
      args,
    );
    return flatOf(out, type, rows);
  });
}

/** Room for a copy of some texts. */
function roomFor(lanes: number[], rows: Rows): number {
  const bytes = lanes.reduce((total, lane) => total + rows.exports.spanBytes(lane, rows.skipped, rows.length), 0);
  if (bytes > 2 * BATCH_TEXT_BYTES && rows.length > 1) throw new BatchTooLarge();
  requireTextLength(bytes);
  return rows.arena.allocate(bytes);
}

const substring = onLanes((out, [texts, firsts], rows, [, first, count]) => {
  const negative = count && firstOutside(count, 0, LARGEST_INTEGER, rows);
  if (negative) throw new ExpressionError(`The length of a substring is negative: ${negative}.`);
  const ends = count ? addIntegers(first, count, rows) : integer(LARGEST_INTEGER, rows);
  rows.exports.sliceTexts(out, texts, firsts, requireLane(ends, rows), rows.length);
});

const splitPart = onLanes((out, [texts, separators, positions], { exports, skip, length }) => {
  if (exports.splitTexts(out, texts, separators, positions, skip, length) < length) {
    throw new ExpressionError("split_part counts parts from 1, or backwards from -1, but was given 0.");
  }
});

const position = onLanes((out, [texts, wanted], { exports, length }) =>
  exports.findPositions(out, texts, wanted, length),
);

const contains: Implementation = nullOnNull((args, rows, call) => {
  const positions = position(args, rows, { ...call, type: INTEGER });
  return flatOf(compareRows(">", positions, integer(0, rows), rows), call.type, rows);
});

const jsonMember: Implementation = nullOnNull((args, rows, { name }) => {
  const [texts, keys] = args.map((arg) => requireLane(arg, rows));
  const [out, nulls, room] = [rows.newLane(), rows.newMarks(), roomFor([texts], rows)];
  const row = rows.exports.readJsonMembers(out, nulls, texts, keys, rows.skip, rows.length, room, name === "->>");
  if (row < rows.length) throw notJson(rowValues(args[0], rows)[row] as string);
  return flatOf(out, TEXT, rows, nulls);
});

export const SUBSTRINGS: Record<string, Implementation> = {
  length: onLanes((out, [texts], { exports, length }) => exports.countCharacters(out, texts, length)),
  left: onLanes((out, [texts, counts], { exports, length }) =>
    exports.takeCharacters(out, texts, counts, length, false),
  ),
  right: onLanes((out, [texts, counts], { exports, length }) =>
    exports.takeCharacters(out, texts, counts, length, true),
  ),
  starts_with: onLanes((out, [texts, ends], { exports, length }) => exports.matchEnds(out, texts, ends, length, false)),
  ends_with: onLanes((out, [texts, ends], { exports, length }) => exports.matchEnds(out, texts, ends, length, true)),
  "||": onLanes((out, [a, b], rows) =>
    rows.exports.joinTexts(out, a, b, rows.skip, rows.length, roomFor([a, b], rows)),
  ),
  substr: substring,
  split_part: splitPart,
  strpos: position,
  contains,
  "->": jsonMember,
  "->>": jsonMember,
};
