// The functions of regular expressions, on UTF-8.
import type { Value, Whole } from "../../../values/types.ts";
import { valuesOf, vectorOf } from "../../../vector/convert.ts";
import { constantVector, type FlatVector } from "../../../vector/vector.ts";
import { regexOf } from "../../scalars/regex.ts";
import { requireTextLength } from "../../scalars/scalar.ts";
import { type Call, INTEGER, TEXT } from "../../tree.ts";
import { flatOf, type Implementation, nullOnNull, type Operand, requireLane, rowValues, truthsOf } from "../operand.ts";
import { weightOf } from "../per-row.ts";
import { Rows } from "../rows.ts";
import { Matcher, requireRoom } from "./matcher.ts";

/** Computes a function for rows that all have the same pattern and the same arguments after it. */
type OfPattern = (matcherOf: (flags?: string, allowed?: string) => Matcher, rest: never[], call: Call) => Operand;

function boxed(values: Value[], rows: Rows, { type }: Call): Operand {
  requireTextLength(requireRoom(weightOf(values), rows) - 8 * values.length);
  return vectorOf(values, type, rows.arena);
}

function withPattern(compute: OfPattern): Implementation {
  const run = (texts: Operand, [pattern, ...rest]: Value[], rows: Rows, call: Call): Operand =>
    compute(
      (flags, allowed) => new Matcher(regexOf(pattern as string, flags, allowed), requireLane(texts, rows), rows),
      rest as never[],
      call,
    );
  return nullOnNull(([texts, ...settings], rows, call) => {
    if (rows.marksAll(rows.skipped)) return constantVector(null, call.type, rows.length);
    if (settings.every((arg) => arg.kind === "constant")) {
      return run(
        texts,
        settings.map(({ value }) => value),
        rows,
        call,
      );
    }
    // The rows of each different pattern become a batch of their own.
    const [strings, ...columns] = [texts, ...settings].map((arg) => rowValues(arg, rows));
    const skipped = rows.arena.kernel.u8(rows.skip, rows.length);
    const batches = new Map<string, number[]>();
    for (let row = 0; row < rows.length; row++) {
      if (skipped[row]) continue;
      const key = JSON.stringify(columns.map((column) => String(column[row])));
      if (!batches.get(key)?.push(row)) batches.set(key, [row]);
    }
    const results = new Array<Value>(rows.length).fill(null);
    let bytes = 0;
    for (const batch of batches.values()) {
      const some = new Rows(rows.arena, batch.length);
      const own = vectorOf(
        batch.map((row) => strings[row]),
        TEXT,
        rows.arena,
      );
      const values = rowValues(
        run(
          own,
          columns.map((column) => column[batch[0]]),
          some,
          call,
        ),
        some,
      );
      for (const [i, row] of batch.entries()) results[row] = values[i];
      bytes = requireRoom(bytes + weightOf(values), rows);
    }
    return boxed(results, rows, call);
  });
}

/** The groups of the first match, or all of it if the pattern has none. */
const match: OfPattern = (matcherOf, [flags], call) => {
  const matcher = matcherOf(flags);
  const { rows, groupCount } = matcher;
  requireRoom(16 * groupCount * rows.length, rows);
  let bytes = 0;
  const groups = Array.from({ length: groupCount || 1 }, (_, i) => {
    const values = rowValues(matcher.first(Math.min(i + 1, groupCount)), rows);
    bytes = requireRoom(bytes + weightOf(values), rows);
    return values;
  });
  const matched = rows.arena.kernel.u8(matcher.test(), rows.length);
  return boxed(
    Array.from(matched, (isMatch, row) => (isMatch ? groups.map((group) => group[row]) : null)),
    rows,
    call,
  );
};

const extract: OfPattern = (matcherOf, [given = 0]: Whole[]) => {
  const [matcher, group] = [matcherOf(), Number(given)];
  if (group < 0 || group > matcher.groupCount) return constantVector("", TEXT, matcher.rows.length);
  return { ...matcher.first(group), nulls: 0 };
};

const replace: OfPattern = (matcherOf, [replacement, flags = ""]: string[]) => {
  const matcher = matcherOf(flags, "gicnms");
  const { rows, texts } = matcher;
  const { arena, exports } = rows;
  const matches = matcher.list(!flags.includes("g"));
  const groups: number[] = [];
  // Texts and marks take turns.
  const pieces = replacement.split(/\\([1-9&\\])/).flatMap((piece, i) => {
    if (i % 2 === 0 || piece === "\\") return piece ? [(vectorOf([piece], TEXT, arena) as FlatVector).data, 0] : [];
    const group = piece === "&" ? 0 : Number(piece);
    if (group > matcher.groupCount) return [];
    groups[group] ??= matcher.groups(group, matches);
    return [groups[group], 1];
  });
  const [out, listed] = [rows.newLane(), arena.put(Uint32Array.from(pieces))];
  const write = (bytes: number): number =>
    exports.replaceMatches(
      out,
      bytes,
      listed,
      pieces.length / 2,
      matches.counts,
      matches.spans,
      texts,
      rows.skip,
      rows.length,
    );
  const size = requireRoom(write(0), rows);
  requireTextLength(size);
  write(arena.allocate(size));
  return flatOf(out, TEXT, rows);
};

const split: OfPattern = (matcherOf, [flags], call) => {
  const matcher = matcherOf(flags);
  const { rows } = matcher;
  const { kernel } = rows.arena;
  const { counts, spans, total } = matcher.list(false);
  const out = rows.arena.allocate(8 * (total + rows.length));
  const skipped = kernel.u8(rows.skip, rows.length);
  const [texts, matches] = [kernel.u32(matcher.texts, 2 * rows.length), kernel.u32(spans, 2 * total)];
  const [parts, ends] = [kernel.u32(out, 2 * (total + rows.length)), [0]];
  let [count, at] = [0, 0];
  for (const [row, matchCount] of kernel.i64(counts, rows.length).entries()) {
    let from = texts[2 * row];
    const end = from + (skipped[row] ? 0 : texts[2 * row + 1]);
    for (const last = at + 2 * Number(matchCount); at < last; at += 2) {
      // An empty match at either end of a part does not cut it.
      if (matches[at] + matches[at + 1] === from || matches[at] === end) continue;
      parts.set([from, matches[at] - from], 2 * count++);
      from = matches[at] + matches[at + 1];
    }
    parts.set([from, end - from], 2 * count++);
    ends.push(count);
  }
  requireRoom(rows.exports.spanBytes(out, 0, count), rows);
  const strings = valuesOf({ ...flatOf(out, TEXT, rows), length: count }, rows.arena);
  return boxed(
    ends.slice(1).map((end, row) => strings.slice(ends[row], end)),
    rows,
    call,
  );
};

const FUNCTIONS: Record<string, OfPattern> = {
  regexp_like(matcherOf, [flags]) {
    const matcher = matcherOf(flags);
    return truthsOf(matcher.test(), matcher.rows);
  },
  regexp_count(matcherOf) {
    const matcher = matcherOf();
    return flatOf(matcher.count(), INTEGER, matcher.rows);
  },
  regexp_first_group(matcherOf) {
    const matcher = matcherOf();
    return matcher.first(Math.min(1, matcher.groupCount));
  },
  regexp_substr: (matcherOf) => matcherOf().first(0),
  regexp_match: match,
  regexp_extract: extract,
  regexp_replace: replace,
  regexp_split_to_array: split,
};

export const REGEXES: Record<string, Implementation> = Object.fromEntries(
  Object.entries(FUNCTIONS).map(([name, compute]) => [name, withPattern(compute)]),
);
