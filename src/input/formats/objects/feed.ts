// Reads JavaScript objects, by spelling their values as a file would.
import { appendValues } from "../../batch/append-values.ts";
import { KeyCensus } from "../../batch/key-census.ts";
import type { Part, RowFeed } from "../../batch/reading.ts";
import type { InputRows } from "../../source/inputs.ts";
import { Rewindable } from "../../source/rewindable.ts";
import { Flattener, isRecord, jsonText } from "./flatten.ts";

function rowsFeed(lists: Rewindable<unknown[]>): RowFeed {
  return async function* (reading) {
    const { builder, names, report, split } = reading;
    const flattener = new Flattener(names);
    let skipped = split.range?.start ?? 0;
    report.lines = skipped;
    try {
      for await (const rows of reading.sampleRows === undefined ? lists.consume() : lists.peek()) {
        const columns = names.map(() => new Array(rows.length).fill(undefined));
        let count = 0;
        let goesOn = true;
        for (let i = skipped; i < rows.length && goesOn; i++) {
          const fault = flattener.place(rows[i], columns, count, { input: split.input, start: report.lines++ });
          if (fault) {
            for (const values of columns) values[count] = undefined;
            goesOn = reading.reject({ line: report.lines, ...fault, row: jsonText(rows[i]) ?? String(rows[i]) });
          } else {
            builder.countRows(report.lines, 1);
            count++;
          }
        }
        skipped = Math.max(0, skipped - rows.length);
        for (const [index, values] of columns.entries()) appendValues(builder, index, values.slice(0, count));
        if (!goesOn) return;
        yield 0;
      }
    } finally {
      Object.assign(report, flattener.close());
    }
  };
}

export async function openRows(input: InputRows): Promise<Part> {
  const lists = new Rewindable(input.rows);
  const first: unknown[] = (await lists.peek().next()).value ?? [];
  const flattener = new Flattener([]);
  const json = new Set<string>();
  for (const [start, row] of first.entries()) {
    flattener.place(row, [], 0, { input: 0, start });
    if (!isRecord(row)) continue;
    for (const key in row) if (typeof row[key] === "string" && row[key].startsWith('{"')) json.add(key.trim());
  }
  const census = new KeyCensus().add(flattener.close().keys, first.length);
  return {
    layout: { format: "rows", columns: census.select().columns.map(({ name }) => name), json: [...json] },
    census,
    feed: rowsFeed(lists),
    repeatable: false,
    isPortable: false,
    close: () => lists.close(),
  };
}
