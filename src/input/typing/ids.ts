// Reads a column of ids in one spelling, so that one user counts once whichever program saved the file.
import { taskCopy } from "../../kernel/arena.ts";
import { columnLength } from "../../kernel/utf8-column.ts";
import type { Codes } from "../../values/coded-column.ts";
import { copyCodes, type InputKernel, internedStrings, Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { ColumnRequest } from "../batch/split.ts";
import { hintsOf, ID_WORDS, wordsOf } from "./name-hints.ts";

/** What is known of a column, as in assembly/input/id-spelling.ts. */
const Rule = { PointsGroup: 1, NaIsMissing: 2, Typed: 4, HugeDouble: 8, HugeSingle: 16, FalseIsMissing: 512 } as const;

type Column = RawBatch["columns"][number];

/** A raw column. If it holds ids, `cut` has a 1 for each value whose last digits are lost. */
export type RespelledColumn = Column & { cut?: Uint8Array };

/** Whether a column is read as ids: by its role or type or, while it may still be whole numbers, by its name. */
export function holdsIds({ name, type, atLeast, role }: ColumnRequest): boolean {
  if (type?.kind === "text") return type.id === true;
  if (role || (type && type.kind !== "unknown")) return role === "id";
  return (!atLeast || atLeast.kind === "unknown" || atLeast.kind === "integer") && hintsOf(name).isId;
}

export function countNulls(codes: Codes): number {
  let nulls = 0;
  for (let row = codes.indexOf(0); row >= 0 && row < codes.length; row++) nulls += Number(codes[row] === 0);
  return nulls;
}

function rulesFor(name: string, origins: number, decimalMark: string): number {
  return (
    (decimalMark === "," && !(origins & Origin.Scalar) ? Rule.PointsGroup : 0) |
    (ID_WORDS.has(wordsOf(name).at(-1) ?? "") ? Rule.NaIsMissing : 0) |
    (hintsOf(name).isId ? Rule.FalseIsMissing : 0) |
    (origins ? Rule.Typed : 0) |
    (origins & Origin.HugeDouble ? Rule.HugeDouble : 0) |
    (origins & Origin.HugeSingle ? Rule.HugeSingle : 0)
  );
}

/** The column with each id in its one spelling, and NULL for the words that mean no id. */
export function spellIds(kernel: InputKernel, column: Column, name: string, decimalMark: string): RespelledColumn {
  const { exports } = kernel;
  const count = columnLength(column.values);
  const rows = column.codes.length;
  // Whole floats are spelled as integers now, and those that are too large are marked.
  const origins = column.origins & (Origin.String | Origin.Scalar);
  return kernel.scoped((scope) => {
    const text = [scope.put(column.values.bytes), scope.put(column.values.offsets), count] as const;
    const rules = exports.surveyIds(...text, rulesFor(name, column.origins, decimalMark));
    if (!rules) return { ...column, origins };
    const [map, marks] = [scope.allocate((count + 1) * 4), scope.allocateZeroed(count)];
    const ids = exports.respellIds(...text, rules, map, marks);
    const { bytes, offsets } = internedStrings(kernel, ids);
    const values = { bytes: taskCopy(bytes), offsets: taskCopy(offsets) };
    exports.destroyIds(ids);
    const kept = columnLength(values);
    const shift = exports.shiftFor(kept);
    const codes = scope.put(column.codes);
    exports.mapCodes(codes, Math.log2(column.codes.BYTES_PER_ELEMENT), rows, map, codes, shift);
    const cut = kernel.u8(marks, kept).includes(1) ? kernel.u8(marks, kept).slice() : undefined;
    return { codes: copyCodes(kernel, codes, shift, rows), values, origins, cut };
  });
}
