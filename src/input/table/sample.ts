// Looks at the first rows of an input, for inferring a model.
import type { TriecubeError } from "../../errors.ts";
import type { RowFeed } from "../batch/reading.ts";
import type { Split } from "../batch/split.ts";
import { describeColumn, type SampleColumn } from "../typing/describe-column.ts";
import { emptyReport, rawBatches } from "./read.ts";
import { firstFault } from "./settle.ts";

export interface Sample {
  rows: number;
  /** Of the whole source, if its size is known. */
  estimatedRows: number | undefined;
  columns: SampleColumn[];
  /** What is wrong with the first row that could not be read. */
  fault?: TriecubeError;
  /** Whether it ended with a row of totals that only its values tell. */
  hasTotals?: boolean;
}

const SAMPLE_ROWS = 20_000;
const SAMPLE_MEMORY = 64 << 20;

/** Samples an input, and counts the stored bytes that the sample took. */
export async function sampleInput(split: Split, feed: RowFeed, names: string[]) {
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
    columns = names.map((name, index) => describeColumn(reading.builder.kernel, split, name, batch.columns[index]));
  }
  return { rows, columns, bytes, fault: firstFault(split, report), hasTotals: report.hasTotals };
}

/** A column of a source that has no rows. */
export function emptyColumn(name: string): SampleColumn {
  return { name, type: { kind: "unknown" }, numeric: false, temporal: false, distinct: 0, nulls: 0, examples: [] };
}
