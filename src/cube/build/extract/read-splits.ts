import { type BadRow, type ReadRequest, type Split, type SplitReport, settleSplits } from "../../../input/index.ts";

/** Reads splits, and again those that were read on a wrong guess. It throws if there are too many bad rows. */
export async function readSettled<Result extends { report: SplitReport }>(
  planned: readonly Split[],
  request: ReadRequest,
  read: (splits: Split[]) => Promise<Result[]>,
): Promise<{ results: Result[]; badRows: BadRow[] }> {
  const splits = [...planned];
  const results = await read(splits);
  for (;;) {
    const reports = results.map(({ report }) => report);
    const { redo, badRows } = settleSplits(splits, reports, request);
    if (redo.length === 0) return { results, badRows };
    const repeated = await read(redo.map(({ split }) => split));
    redo.forEach(({ index, split }, i) => {
      splits[index] = split;
      results[index] = repeated[i];
    });
  }
}
