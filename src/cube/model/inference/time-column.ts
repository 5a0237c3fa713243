import type { SampleColumn } from "../../../input/index.ts";
import {
  allWordsOf,
  hintsOf,
  TIME_NAMES,
  TIME_WORDS,
  USER_WORDS,
  words,
  wordsOf,
} from "../../../input/typing/name-hints.ts";
import { isTemporal } from "../../../values/type-names.ts";

/** When a row travelled. That is near the event's time, so it serves where the row has no better one. */
export const TRANSPORT_WORDS = words(
  "received receive server collector ingested ingestion loaded load processed processing upload uploaded inserted " +
    "etl sync synced export exported emitted extracted batched fetched imported scraped crawled",
);
/** Times of the user, of what later became of a row, or by a clock that may be wrong. */
const SIDE_WORDS = words(
  "signup sign signed registered registration register joined join install first last previous updated update " +
    "modified deleted expires expiry due end ended ship shipped delivery delivered sent send client device dvce " +
    "local original session traits closed cancelled canceled refunded fulfilled resolved archived paid",
);
/** A log of changes holds each row under such a key, and has the time of capture beside it. */
const CAPTURED_ROW = /(?:^|\.)(?:after|new|NewImage)\.[^.]/;
/** So many rows with the very same instant were stamped by the job that wrote them. */
const STAMPED_ROWS = 20;

function scoreOf({ name, type, typeOfMost, nulls, distinct }: SampleColumn, rows: number): number {
  const own = wordsOf(name);
  const path = allWordsOf(name);
  const has = (set: Set<string>): number => Number(path.some((word) => set.has(word)));
  const plainness = has(TIME_WORDS) + Number(own.includes("event") || own.every((word) => TIME_NAMES.has(word)));
  const hasClock = (isTemporal(type) ? type : typeOfMost)?.kind === "timestamp";
  const remoteness = 2.5 * Math.max(has(SIDE_WORDS), has(USER_WORDS)) + 2 * has(TRANSPORT_WORDS);
  const isStamp = distinct === 1 && rows - nulls >= STAMPED_ROWS;
  const precision = !hasClock ? 0 : isStamp ? -0.1 : 0.75;
  const nearness = 1.5 * Number(CAPTURED_ROW.test(name)) - 0.1 * name.split(".").length;
  return 4 * (1 - nulls / rows) + plainness + precision + nearness - remoteness;
}

/** The column that most likely says when a row's event happened. */
export function inferTime(columns: SampleColumn[], rows: number): string | undefined {
  // A number is a time only under a name that says so, and a birthday is not when anything was logged.
  const candidates = columns.filter(
    ({ name, type, temporal }) => (isTemporal(type) || (temporal && hintsOf(name).isTime)) && !/birth|dob/i.test(name),
  );
  return candidates.sort((a, b) => scoreOf(b, rows) - scoreOf(a, rows))[0]?.name;
}
