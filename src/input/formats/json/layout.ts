// Finds where a JSON file keeps its rows, and the keys of the first ones.
import { TriecubeError } from "../../../errors.ts";
import type { InputKernel } from "../../batch/batch-builder.ts";
import { isColumn, KeyCensus, type KeyCount } from "../../batch/key-census.ts";
import type { JsonLayout, ListPath } from "../../batch/split.ts";
import type { TextCoding } from "../../source/byte-reader.ts";
import { hintsOf } from "../../typing/name-hints.ts";
import { type Head, readCursor, ScanOutcome, TextWindow } from "../text-scanner.ts";
import { ROW_SHAPE } from "./feed.ts";
import { JsonScanner } from "./scanner.ts";
import { findListedRows, findWrappedRows } from "./wrapper.ts";

function scanHead(kernel: InputKernel, head: Head, list: ListPath | undefined) {
  const window = new TextWindow(kernel, head.text.length);
  const batch = kernel.exports.createBatch(0) >>> 0;
  const scanner = new JsonScanner(kernel, [], { list, columns: [] });
  window.position = head.start;
  window.load(head.text, head.isWhole);
  scanner.begin(window, window.length, head.isWhole);
  while (scanner.scan(batch, window, { input: 0 }) !== ScanOutcome.Drained && !scanner.fault);
  const [rows] = kernel.u32(batch, 1);
  const { lines } = readCursor(kernel, scanner.router.address);
  const census = new KeyCensus().add(scanner.router.close().keys, rows);
  kernel.exports.destroyBatch(batch);
  window.release();
  return { census, lines };
}

/** So many objects with the same fields under one key are rows, and no longer the likes of a billing and a home address. */
const LEAST_KEYED_ROWS = 3;

/** Whether some key holds an object with a key for each row, as Firebase exports a list. */
function wrapsKeyedRows(keys: KeyCount[]): boolean {
  const rows = new Map<string, number>();
  for (const { name } of keys.filter(isColumn)) {
    const parts = name.split(".");
    const field = [...parts.slice(0, -2), "*", parts.at(-1)].join(".");
    if (parts.length > 2 && hintsOf(name).isTime) rows.set(field, (rows.get(field) ?? 0) + 1);
  }
  const hasOwnTime = keys.some((key) => isColumn(key) && !key.name.includes(".") && hintsOf(key.name).isTime);
  return !hasOwnTime && [...rows.values()].some((count) => count >= LEAST_KEYED_ROWS);
}

/** Whether a file's only object is a whole table, with a key for each column or row, or with rows that are lists. */
function isKeyedTable(keys: KeyCount[], { text }: Head): boolean {
  const json = new TextDecoder().decode(text);
  // Names in one list and rows in a list of lists, as query APIs give them.
  if (
    /"(?:data|results?|rows|values)"\s*:\s*\[\s*\[/.test(json) &&
    /"(?:col(?:umn)?s|fields|headers?|range)"\s*:/.test(json)
  )
    return true;
  if (wrapsKeyedRows(keys)) return true;
  const tops = keys.filter(({ name }) => !name.includes("."));
  if (tops.length < 2) return false;
  if (!tops.every((key) => key.isObject && !isColumn(key))) {
    return /^\s*\{(?:\s*"[^"]*"\s*:\s*\[[^\]]*\]\s*[,}])+\s*$/.test(json);
  }
  const fields = keys.flatMap(({ name }) => name.split(".").slice(1).join(".") || []);
  return new Set(fields).size * 2 <= fields.length;
}

/** Gives `undefined` if the head is too short to tell. With no `opening`, the rows are known to be one a line. */
export function jsonLayout(
  kernel: InputKernel,
  name: string,
  head: Head,
  coding: TextCoding,
  opening: string,
): { layout: JsonLayout; census: KeyCensus } | undefined {
  const found = opening.startsWith("[") ? findListedRows(head) : opening.startsWith("{") ? findWrappedRows(head) : null;
  if (found === undefined) return undefined;
  const list = found ?? undefined;
  const { census, lines } = scanHead(kernel, head, list);
  // The lines of an indented object that the head cuts short are no rows.
  if (!census.rows && !head.isWhole && (!lines || (!list && /^\{\s*\n/.test(opening)))) return undefined;
  if (opening && !list && census.rows === 1 && head.isWhole && isKeyedTable(census.keys, head)) {
    const finding = `${name} is one object that holds a table by columns, by keys or as lists of values.`;
    throw new TriecubeError("UNSUPPORTED", `${finding} ${ROW_SHAPE} In pandas, that is orient="records".`);
  }
  const layout: JsonLayout = {
    format: "json",
    ...coding,
    columns: census.select().columns.map((key) => key.name),
    start: head.start,
    lines: 0,
    // In indented JSON, the start of a line does not tell a row from an object inside one.
    isDivisible: !list && lines > 0 && lines <= 2 * census.rows + 1,
    list,
  };
  return { layout, census };
}
