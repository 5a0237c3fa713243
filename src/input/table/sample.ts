// Looks at the first rows of an input, for inferring a model.
import type { TriecubeError } from "../../errors.ts";
import { columnLength } from "../../kernel/utf8-column.ts";
import type { ColumnType } from "../../values/types.ts";
import { type InputKernel, Origin, type RawBatch } from "../batch/batch-builder.ts";
import type { Feed } from "../batch/reading.ts";
import type { ColumnRequest, Split } from "../batch/split.ts";
import { spellingAt } from "../typing/convert.ts";
import { narrowestType } from "../typing/narrowest.ts";
import { examine, type Finding, Trait } from "../typing/survey.ts";
import { emptyReport, rawBatches } from "./read.ts";
import { firstFault } from "./settle.ts";

export interface SampleColumn {
  name: string;
  /** The narrowest type that holds the sample. A spelling that is still ambiguous is read the commonest way. */
  type: ColumnType;
  /** Whether it could be a measure: nearly every value is a number. */
  numeric: boolean;
  /** Whether it could be the time column: nearly every value is a date, a timestamp, an epoch or like 20260131. */
  temporal: boolean;
  /** What else at least half its different values are: numbers or times among text, or times among integers. */
  typeOfMost?: ColumnType;
  distinct: number;
  nulls: number;
  examples: string[];
}

export interface Sample {
  rows: number;
  /** Of the whole source, if its size is known. */
  estimatedRows: number | undefined;
  columns: SampleColumn[];
  /** If there are no rows because none could be read, what is wrong with the first. */
  fault?: TriecubeError;
}

const SAMPLE_ROWS = 20_000;
const SAMPLE_MEMORY = 64 << 20;
const EXAMPLES = 5;
/** A column with more dirty rows than this share is taken for text. */
const MAX_DIRT = 0.1;

function describe(kernel: InputKernel, split: Split, name: string, column: RawBatch["columns"][number]): SampleColumn {
  const { codes, values, origins } = column;
  const distinct = columnLength(values);
  const finding = examine(kernel, column, { name }, split);
  const type: ColumnType = finding
    ? narrowestType(finding.kind, finding.surveys[0], origins, { name })
    : { kind: "text" };
  const readAs = (role: ColumnRequest["role"]) => {
    const { kind, surveys } = examine(kernel, column, { name, role }, split) as Finding;
    const [{ fits, misfits, traits }] = surveys;
    // Leading zeros and quotes mean text.
    const isCode = role === "measure" && (traits & Trait.Loose || origins === Origin.String);
    const isMost =
      (type.kind === "text" || (type.kind === "integer" && role === "time")) && fits > 0 && fits >= misfits && !isCode;
    return {
      suits: fits > 0 && misfits <= distinct * MAX_DIRT && !isCode,
      typeOfMost: isMost ? narrowestType(kind, surveys[0], origins, { name, role }) : undefined,
    };
  };
  const [asNumber, asTime] = [readAs("measure"), readAs("time")];
  const typeOfMost = asNumber.typeOfMost ?? asTime.typeOfMost;
  let nulls = 0;
  for (let row = codes.indexOf(0); row >= 0; row = codes.indexOf(0, row + 1)) nulls++;
  const examples = Array.from({ length: Math.min(EXAMPLES, distinct) }, (_, index) => spellingAt(values, index));
  return { name, type, numeric: asNumber.suits, temporal: asTime.suits, typeOfMost, distinct, nulls, examples };
}

/** Samples an input, and counts the stored bytes that the sample took. */
export async function sampleInput(split: Split, feed: Feed, names: string[]) {
  let bytes = 0;
  const request = {
    columns: names.map((name) => ({ name })),
    memoryBytes: SAMPLE_MEMORY,
    maxBadRows: SAMPLE_ROWS,
    onProgress: (_: number, read: number) => {
      bytes += read;
    },
  };
  let rows = 0;
  let columns: SampleColumn[] = [];
  const report = emptyReport();
  for await (const { batch, reading } of rawBatches(split, feed, request, report, SAMPLE_ROWS)) {
    rows = batch.rows;
    columns = names.map((name, index) => describe(reading.builder.kernel, split, name, batch.columns[index]));
  }
  return { rows, columns, bytes, fault: firstFault(split, report) };
}

/** A column of a source that has no rows. */
export function emptyColumn(name: string): SampleColumn {
  return { name, type: { kind: "unknown" }, numeric: false, temporal: false, distinct: 0, nulls: 0, examples: [] };
}
