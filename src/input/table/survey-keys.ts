// Finds the keys of JSON before it is read: all those of a small source, and of a large one those in places all over it.
import { inParallel } from "../../store/in-parallel.ts";
import { KeyCensus, type KeyCount } from "../batch/key-census.ts";
import type { Split } from "../batch/split.ts";
import { readJsonFields, Verdict } from "../formats/json/fields.ts";
import { type Member, spreadOver } from "./members.ts";
import { emptyReport, rawBatches } from "./read.ts";
import { mayGrow } from "./resolve-columns.ts";

/** A source of up to this size is surveyed whole. */
const SMALL_BYTES = 4 << 20;
/** Of a larger one, so many places are looked at, with so many rows in all. */
const PLACES = 16;
const SURVEY_ROWS = 16_000;
const SURVEY_MEMORY = 32 << 20;
/** A first look of so many rows tells which columns hold JSON. */
const FIRST_ROWS = 100;

/** Counts the keys in about `rows` rows, also those in the columns `json`. Gives those of them that hold no JSON. */
async function surveySplit({ part }: Member, split: Split, json: string[], rows: number) {
  const request = { columns: json.map((name) => ({ name })), memoryBytes: SURVEY_MEMORY, maxBadRows: SURVEY_ROWS };
  const report = emptyReport();
  const found = { rows: 0, keys: [] as KeyCount[], text: [] as string[] };
  const first = {
    input: split.input,
    entry: split.entry,
    start: split.range?.start ?? ("start" in split.layout ? split.layout.start : 0),
  };
  for await (const { batch, reading } of rawBatches(split, part.feed, request, report, rows)) {
    found.rows = batch.rows;
    for (const [index, name] of json.entries()) {
      const { keys, verdicts } = readJsonFields(reading.builder.kernel, name, batch.columns[index], []);
      // An empty text, or a word for none, may stand among the objects.
      const texts = verdicts.filter((verdict) => verdict === Verdict.Text).length;
      if (texts > Math.max(2, verdicts.length / 2) || (texts && !keys.length)) found.text.push(name);
      else
        found.keys = found.keys.concat(
          keys.map((key) => ({ ...key, first: split.range?.startsRow === false ? undefined : first })),
        );
    }
  }
  return { ...found, keys: [...(report.keys ?? []), ...found.keys] };
}

/** The columns of a member that may well hold JSON. */
async function jsonColumns(member: Member): Promise<string[]> {
  const { json = [] } = member.whole.layout;
  const { text } = json.length ? await surveySplit(member, member.whole, json, FIRST_ROWS) : { text: [] as string[] };
  return json.filter((name) => !text.includes(name));
}

/** The members must all have columns that may grow, or else none. */
export async function surveyKeys(members: Member[]): Promise<KeyCensus> {
  const census = new KeyCensus();
  const bytes = members.reduce((total, { whole }) => total + (whole.repeatable ? whole.bytes : Infinity), 0);
  const isSmall = bytes <= SMALL_BYTES;
  const candidates = members.filter(({ whole: { layout } }) => mayGrow(layout) || layout.json?.length);
  const chosen = new Set(isSmall ? candidates : spreadOver(candidates, PLACES));
  const placesEach = Math.ceil(PLACES / chosen.size);
  const survey = async (member: Member) => {
    const { part, whole } = member;
    const first = (key: KeyCount) => key.first && { ...key.first, input: whole.input, entry: whole.entry };
    const head = {
      rows: part.census?.rows ?? 0,
      keys: part.census?.keys.map((key) => ({ ...key, first: first(key) })) ?? [],
    };
    if (!chosen.has(member)) return [head];
    const json = await jsonColumns(member);
    if (!json.length && !mayGrow(whole.layout)) return [];
    const pieces = isSmall ? [] : (part.divide?.(whole.bytes / placesEach, 1) ?? []);
    // A row group is decoded whole, so one must do.
    const places = spreadOver(pieces, whole.layout.format === "parquet" ? 1 : placesEach);
    const splits = places.length ? places.map((piece) => ({ ...whole, ...piece })) : [whole];
    const rows = isSmall ? SMALL_BYTES : Math.ceil(SURVEY_ROWS / chosen.size / splits.length);
    return inParallel(splits, (split) => surveySplit(member, split, json, rows), 2);
  };
  for (const { keys, rows } of (await inParallel(candidates, survey, 2)).flat()) census.add(keys, rows);
  return census;
}
