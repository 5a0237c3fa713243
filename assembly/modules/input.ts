// Objects cross to JavaScript as addresses.
import { Batch } from "../input/batch";
import { CsvScanner } from "../input/csv";
import { JsonScanner } from "../input/json";

export { appendFixed, appendIndexed, appendStrings, areStrings } from "../input/arrays";
export { mapCodes, shiftFor } from "../input/codes";
export { destroyIds, respellIds, surveyIds } from "../input/id-spelling";
export { convert, cutTimes, keepDifferent, survey } from "../input/typing";
export { allocate, allocateZeroed, release } from "../memory";

export function createBatch(width: u32): usize {
  return changetype<usize>(Batch.create(width));
}

export function destroyBatch(batch: usize): void {
  changetype<Batch>(batch).destroy();
}

export function batchColumn(batch: usize, index: u32): usize {
  return changetype<usize>(changetype<Batch>(batch).column(index));
}

export function allowRelisting(batch: usize, index: u32): void {
  changetype<Batch>(batch).column(index).mayRelist = true;
}

export function batchFootprint(batch: usize): f64 {
  return changetype<Batch>(batch).footprint;
}

export function countRows(batch: usize, line: f64, count: u32): void {
  changetype<Batch>(batch).countRows(i64(line), count);
}

export function createCsv(delimiter: u32, padded: bool, quoting: i32, width: u32, isLog: bool): usize {
  return changetype<usize>(CsvScanner.create(delimiter, padded, quoting, width, isLog));
}

export function beginCsv(csv: usize, data: usize, length: usize, stopOffset: usize, room: usize, isLast: bool): void {
  changetype<CsvScanner>(csv).begin(data, length, stopOffset, room, isLast);
}

export function scanCsv(csv: usize, batch: usize, fields: usize, header: usize, headerLength: usize): i32 {
  return changetype<CsvScanner>(csv).scan(changetype<Batch>(batch), fields, header, headerLength);
}

export function peekCsv(csv: usize, spans: usize): u32 {
  return changetype<CsvScanner>(csv).peek(spans);
}

export function createJson(width: u32): usize {
  return changetype<usize>(JsonScanner.create(width));
}

export function destroyJson(json: usize): void {
  changetype<JsonScanner>(json).destroy();
}

export function beginJson(json: usize, data: usize, length: usize, stopOffset: usize, isLast: bool): void {
  changetype<JsonScanner>(json).begin(data, length, stopOffset, isLast);
}

export function scanJson(json: usize, batch: usize, room: usize): i32 {
  return changetype<JsonScanner>(json).scan(changetype<Batch>(batch), room);
}

export function isJsonComplete(json: usize): bool {
  return changetype<JsonScanner>(json).isComplete;
}

export function moveJson(json: usize, at: usize, lines: f64, place: i32): void {
  changetype<JsonScanner>(json).moveTo(at, i64(lines), place);
}

export function scanJsonTexts(
  json: usize,
  batch: usize,
  bytes: usize,
  offsets: usize,
  count: u32,
  room: usize,
  verdicts: usize,
): i32 {
  return changetype<JsonScanner>(json).scanTexts(changetype<Batch>(batch), bytes, offsets, count, room, verdicts);
}

export function jsonKeys(json: usize): usize {
  return changetype<usize>(changetype<JsonScanner>(json).reader.tree);
}

export function forgetJsonKeys(json: usize): void {
  changetype<JsonScanner>(json).reader.forgetKeys();
}
