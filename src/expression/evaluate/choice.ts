// The forms that evaluate each argument only on the rows that the earlier ones left open.
import type { DataType, Value } from "../../values/types.ts";
import { CodeBook } from "../../vector/code-book.ts";
import { vectorOf } from "../../vector/convert.ts";
import { constantVector, type Vector } from "../../vector/vector.ts";
import { type Call, type Expression, INTEGER, isConstant } from "../tree.ts";
import { intervalParts, intervalsOf } from "./intervals.ts";
import {
  decoded,
  flatOf,
  isNullOperand,
  laneOf,
  nullsOf,
  type Operand,
  rowsWhere,
  rowValues,
  truthsOf,
} from "./operand.ts";
import type { Marks, Rows } from "./rows.ts";

export type Form = (call: Call, rows: Rows, evaluate: (arg: Expression, rows: Rows) => Operand) => Operand;

/** The value that some rows take. */
export interface Branch {
  taken: Marks;
  value: Operand;
}

function blendCodes(branches: { taken: Marks; codes: number }[], rows: Rows): number {
  const out = rows.arena.allocateZeroed(4 * rows.length);
  for (const { taken, codes } of branches) rows.exports.blendCodes(out, codes, rows.bytesOf(taken), rows.length);
  return out;
}

/** Ids, and codes of one book, stay as they are. */
function mergeCodes(branches: Branch[], type: DataType, rows: Rows): Vector | undefined {
  const first = branches[0].value;
  if (first.kind !== "id" && first.kind !== "coded") return undefined;
  const parts = [];
  let bound = 0;
  for (const { taken, value } of branches) {
    if (value.kind === "id" && first.kind === "id") bound = Math.max(bound, value.bound);
    else if (value.kind !== "coded" || first.kind !== "coded" || value.book !== first.book) return undefined;
    parts.push({ taken, codes: value.data });
  }
  return { ...first, ...(first.kind === "id" && { bound }), type, data: blendCodes(parts, rows) };
}

function mergeBoxed(branches: Branch[], type: DataType, rows: Rows): Vector {
  const merged = new Array<Value>(rows.length).fill(null);
  for (const { taken, value } of branches) {
    const values = rowValues(value, rows.skipping(rows.not(taken)));
    const marks = rows.arena.kernel.u8(rows.bytesOf(taken), rows.length);
    for (let row = 0; row < rows.length; row++) if (marks[row]) merged[row] = values[row];
  }
  return vectorOf(merged, type, rows.arena);
}

/** No row is in two branches, and one that is in none is NULL. */
export function mergeBranches(all: Branch[], type: DataType, rows: Rows): Operand {
  const given = all.filter(({ value }) => !isNullOperand(value));
  if (given.length === 0) return constantVector(null, type, rows.length);
  if (given.length === 1 && rows.marksAll(rows.or(given[0].taken, rows.skipped))) return { ...given[0].value, type };
  const codes = mergeCodes(given, type, rows);
  if (codes) return codes;
  const branches = given.map(({ taken, value }) => ({ taken, value: decoded(value, rows) }));
  const present = branches.map(({ taken, value }) => rows.andNot(taken, nullsOf(value, rows)));
  const absent = rows.not(present.reduce((a, b) => rows.or(a, b)));
  const nulls = rows.marksAny(absent) ? absent : 0;
  if (type.kind === "interval") {
    const parts = branches.map(({ taken, value }) => ({ taken, values: intervalParts(value, rows) }));
    const part = (i: number): Vector =>
      mergeBranches(
        parts.map(({ taken, values }) => ({ taken, value: values[i] })),
        INTEGER,
        rows,
      ) as Vector;
    return { ...intervalsOf([part(0), part(1), part(2)], rows), nulls };
  }
  if (type.kind === "boolean") {
    const truths = branches.map(({ taken, value }) => rows.and(taken, rowsWhere(value, true, rows)));
    return truthsOf(
      truths.reduce((a, b) => rows.or(a, b)),
      rows,
      nulls,
    );
  }
  const lanes = branches.map(({ value }) => laneOf(value, rows));
  if (lanes.includes(undefined)) return mergeBoxed(branches, type, rows);
  const out = rows.arena.allocateZeroed(8 * rows.length);
  for (const [i, lane] of lanes.entries()) {
    rows.exports.blendLanes(out, lane as number, rows.bytesOf(present[i]), rows.length);
  }
  return flatOf(out, type, rows, nulls);
}

const labelBooks = new WeakMap<Call, CodeBook>();

/** A CASE that picks among quoted labels gives codes, which are quick to group by. */
function mergeLabels(call: Call, results: Expression[], taken: Marks[], rows: Rows): Vector | undefined {
  if (call.type.kind !== "text" || !results.every(isConstant)) return undefined;
  const book =
    labelBooks.get(call) ??
    new CodeBook(
      call.type,
      results.map(({ value }) => value),
    );
  labelBooks.set(call, book);
  const branches = taken.flatMap((marks, i) => {
    if (!marks || results[i].value === null) return [];
    const codes = rows.arena.allocate(4 * rows.length);
    rows.arena.kernel.u32(codes, rows.length).fill(i + 1);
    return { taken: marks, codes };
  });
  return { kind: "coded", type: call.type, length: rows.length, data: blendCodes(branches, rows), book };
}

/** The arguments are conditions and results in turn, and last the result for when none holds. */
const caseForm: Form = (call, rows, evaluate) => {
  const { args, type } = call;
  const results = args.filter((_, i) => i % 2 === 1 || i === args.length - 1);
  const taken: Marks[] = [];
  for (let open = rows; taken.length < results.length && !rows.marksAll(open.skipped); ) {
    const isLast = taken.length === results.length - 1;
    const holds = isLast ? rows.not(0) : rowsWhere(evaluate(args[2 * taken.length], open), true, open);
    const marks = rows.andNot(holds, open.skipped);
    taken.push(rows.marksAny(marks) ? marks : 0);
    open = open.skipping(marks);
  }
  const branch = (marks: Marks, i: number): Branch[] =>
    marks ? [{ taken: marks, value: evaluate(results[i], rows.skipping(rows.not(marks))) }] : [];
  return mergeLabels(call, results, taken, rows) ?? mergeBranches(taken.flatMap(branch), type, rows);
};

const coalesce: Form = ({ args, type }, rows, evaluate) => {
  const branches: Branch[] = [];
  for (let open = rows; branches.length < args.length && !rows.marksAll(open.skipped); ) {
    const value = evaluate(args[branches.length], open);
    const taken = rows.not(rows.or(nullsOf(value, rows), open.skipped));
    branches.push({ taken, value });
    open = open.skipping(taken);
  }
  return mergeBranches(branches, type, rows);
};

/** One false decides AND, and one true decides OR. Failing that, a NULL makes the result NULL. */
const junction: Form = ({ name, args }, rows, evaluate) => {
  let [decided, unknown, open] = [0, 0, rows];
  for (let i = 0; i < args.length && !rows.marksAll(open.skipped); i++) {
    const value = decoded(evaluate(args[i], open), rows);
    decided = rows.or(decided, rowsWhere(value, name === "or", rows));
    unknown = rows.or(unknown, nullsOf(value, rows));
    if (i + 1 < args.length) open = rows.skipping(decided);
  }
  return truthsOf(name === "or" ? decided : rows.not(decided), rows, rows.andNot(unknown, decided));
};

export const FORMS: ReadonlyMap<string, Form> = new Map(
  Object.entries({ case: caseForm, coalesce, and: junction, or: junction }),
);
