import { openInput, settleSplits } from "../../src/input/index.ts";
import { expand } from "../../src/values/packed.ts";
import { formatValue } from "../../src/values/present.ts";
import { typeName } from "../../src/values/type-names.ts";

export const file = (contents, name = "events.csv") => new File([contents], name);

export const jsonLines = (rows) => file(rows.map((row) => JSON.stringify(row)).join("\n"), "events.jsonl");

/** Bytes as a one-shot stream of small chunks. */
export async function* trickle(contents, size = 7) {
  const bytes = typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export const asText = (...names) => names.map((name) => ({ name, type: { kind: "text" } }));

/** Reads a source as a build does. Rows are arrays of values as SQL casts them to text. */
export async function readAll(source, { options, splitBytes = 2 ** 26, columns, read, ...rest } = {}) {
  const table = await openInput(source, options);
  const wanted = (columns ?? table.columns).map((column) => (typeof column === "string" ? { name: column } : column));
  const request = { columns: wanted, memoryBytes: 2 ** 26, ...rest };
  const splits = JSON.parse(JSON.stringify(table.splits(splitBytes)));
  const batches = [];
  const reports = [];
  let redone = -splits.length;
  for (let redo = splits.map((split, index) => ({ index, split })); ; ) {
    for (const { index, split } of redo) {
      const reader = await (read ?? table.read)(split, request);
      splits[index] = split;
      batches[index] = [];
      for await (const batch of reader) batches[index].push(batch);
      reports[index] = JSON.parse(JSON.stringify(reader.report));
      redone++;
    }
    const settlement = settleSplits(splits, reports, request);
    redo = settlement.redo;
    if (redo.length) continue;
    const rows = batches.flat().flatMap((batch) => {
      const values = batch.columns.map((column) =>
        expand(column, column.type).map((value) => (value === null ? null : formatValue(value, column.type))),
      );
      return Array.from({ length: batch.rows }, (_, row) => values.map((column) => column[row]));
    });
    const types = batches.flat()[0]?.columns.map((column) => typeName(column.type));
    return { names: table.columns, rows, types, batches: batches.flat(), splits, redone, badRows: settlement.badRows };
  }
}

/** Rows as objects, without their NULLs. */
export async function readRecords(source, settings = {}) {
  const { names, rows } = await readAll(source, settings);
  const keys = settings.columns?.map((column) => column.name ?? column) ?? names;
  return rows.map((row) =>
    Object.fromEntries(keys.map((key, index) => [key, row[index]]).filter(([, value]) => value !== null)),
  );
}

/** The type and values that some fields of one CSV column get. */
export async function typed(fields, request = {}, { delimiter = ",", ...settings } = {}) {
  const lines = fields.map((field, index) => `${index}${delimiter}"${field.replaceAll('"', '""')}"`);
  const csv = file([`n${delimiter}x`, ...lines].join("\n"));
  const { types, rows } = await readAll(csv, { columns: [{ name: "x", ...request }], ...settings });
  return [types[0], ...rows.flat()];
}
