// Chooses the rows that a model is inferred from: the first ones, and some of those that have keys which come later.
import { columnKey } from "../batch/column-names.ts";
import type { KeyCount, RowAddress } from "../batch/key-census.ts";
import type { RowFeed } from "../batch/reading.ts";
import type { Member } from "./members.ts";
import { emptyReport } from "./read.ts";
import { canResolve } from "./resolve-columns.ts";
import { emptyColumn, type Sample, sampleInput } from "./sample.ts";

/** So many places with late keys are sampled, with about so many rows each. */
const LATE_PLACES = 12;
const LATE_ROWS = 500;

/** Takes some rows from each address, and then those of `first`. */
function withLateRows(members: Member[], first: Member, addresses: RowAddress[]): RowFeed {
  return async function* (reading) {
    for (const { input, entry, start } of addresses) {
      const member = members.find(({ whole }) => whole.input === input && whole.entry === entry);
      if (!member || !canResolve(member.whole, reading.names)) continue;
      const range = { start, end: Number.MAX_SAFE_INTEGER, startsRow: true };
      const split = "rows" in member.whole.layout ? member.whole : { ...member.whole, range };
      const enough = reading.builder.rows + LATE_ROWS;
      for await (const _ of member.part.feed({ ...reading, split, report: emptyReport(), reject: () => true })) {
        if (reading.builder.rows >= enough) break;
      }
    }
    yield* first.part.feed(reading);
  };
}

/** Where the keys first come that have values, but none in the sample. */
function lateAddresses({ columns, rows }: Pick<Sample, "columns" | "rows">, keys: KeyCount[]): RowAddress[] {
  const empty = new Set(columns.filter(({ nulls }) => nulls === rows).map(({ name }) => columnKey(name)));
  const late = keys.filter((key) => key.rows && empty.has(columnKey(key.name))).sort((a, b) => b.rows - a.rows);
  const places = new Map(late.flatMap(({ first }) => (first ? [[JSON.stringify(first), first]] : [])));
  return [...places.values()].slice(0, LATE_PLACES);
}

/** Samples the first member that has rows. `bytes` is the size of all of them, if that is known. */
export async function sampleMembers(
  members: Member[],
  names: string[],
  keys: KeyCount[],
  bytes: number | undefined,
): Promise<Sample> {
  const counts = members.map(({ part }) => ("rows" in part.layout ? part.layout.rows : undefined));
  const total = counts.reduce((sum, rows) => (sum === undefined || rows === undefined ? undefined : sum + rows), 0);
  let firstFault: Sample["fault"];
  for (const member of members) {
    const { part, whole } = member;
    if (!canResolve(whole, names)) continue;
    const head = await sampleInput(whole, part.feed, names);
    firstFault ??= head.fault;
    if (!head.rows) continue;
    const late = lateAddresses(head, keys);
    const { rows, columns } = late.length ? await sampleInput(whole, withLateRows(members, member, late), names) : head;
    const estimatedRows = total ?? (bytes && head.bytes ? Math.round((head.rows * bytes) / head.bytes) : undefined);
    return { rows, columns, estimatedRows, fault: head.fault, hasTotals: head.hasTotals };
  }
  return { rows: 0, estimatedRows: 0, columns: names.map(emptyColumn), fault: firstFault };
}
