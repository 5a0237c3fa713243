// What computes each call, by its name. A call that is not here is a function of values, in ../scalars.
import { formatValue } from "../../values/present.ts";
import type { Value } from "../../values/types.ts";
import { SCALARS } from "../scalars/index.ts";
import { formatNumber } from "../scalars/number-layout.ts";
import { readTime } from "../scalars/read-time.ts";
import { parseLayout } from "../scalars/time-layouts.ts";
import { abs, arithmetic, sign } from "./arithmetic.ts";
import { CASTS } from "./casts.ts";
import { COMPARISONS } from "./compare.ts";
import { membership } from "./membership.ts";
import { type Implementation, nullOnNull, nullsOf, rowsWhere, truthsOf } from "./operand.ts";
import { perRow } from "./per-row.ts";
import { REGEXES } from "./regex/functions.ts";
import { round } from "./rounding.ts";
import { SUBSTRINGS } from "./substrings.ts";
import { TEXTS } from "./text.ts";
import { dateBin, fromEpoch } from "./time-arithmetic.ts";
import { layOut, TIMES, textOf } from "./times.ts";

const readLayout: Implementation = ([texts, layout], rows, { name, type }) => {
  const parts = parseLayout(name, textOf(layout));
  return perRow([texts], rows, type, (text: string) => readTime(text, parts, type));
};

const toChar: Implementation = (args, rows, call) => {
  const { type } = args[0];
  if (type.kind === "timestamp") return layOut(args, rows, call);
  return perRow(args, rows, call.type, (value: Value, layout: string) =>
    formatNumber(formatValue(value, type), layout),
  );
};

const fromSeconds = fromEpoch(6);

const each = (names: string[], implementation: Implementation): Record<string, Implementation> =>
  Object.fromEntries(names.map((name) => [name, implementation]));

const IMPLEMENTATIONS = new Map<string, Implementation>(
  Object.entries({
    ...each(["+", "-", "*", "/", "%", "div"], arithmetic),
    ...each(["round", "trunc", "floor", "ceil"], round),
    ...each(["to_date", "strptime"], readLayout),
    ...COMPARISONS,
    ...CASTS,
    ...TEXTS,
    ...SUBSTRINGS,
    ...REGEXES,
    ...TIMES,
    abs,
    sign,
    in: membership,
    not: nullOnNull(([truths], rows) => truthsOf(rowsWhere(truths, false, rows), rows)),
    "is null": ([values], rows) => truthsOf(nullsOf(values, rows), rows),
    opaque: ([values]) => values,
    date_bin: dateBin,
    epoch_ms: fromEpoch(3),
    to_timestamp: (args, rows, call) => (args.length === 1 ? fromSeconds : readLayout)(args, rows, call),
    to_char: toChar,
    strftime: layOut,
  } satisfies Record<string, Implementation>),
);

const ofValues: Implementation = (args, rows, { name, type }) => {
  const scalar = SCALARS.get(name);
  if (!scalar) throw new Error(`Nothing computes ${name}.`);
  return perRow(args, rows, type, scalar.compute, scalar.takesNull);
};

export function implementationOf(name: string): Implementation {
  return IMPLEMENTATIONS.get(name) ?? ofValues;
}
