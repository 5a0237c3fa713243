// What the readers of a build's splits found out about its values.
import { TriecubeError } from "../../../errors.ts";
import { columnKey, KeyCensus, learnStyles, type Split, type SplitReport } from "../../../input/index.ts";
import { assumedStyles, requireAssumed } from "../../../input/typing/styles.ts";
import { quotedName } from "../../model/errors.ts";
import type { CubeSchema } from "../../model/schema.ts";

/** For each distinct column that some rows have no id in, how many. */
export function countMissingIds(reports: SplitReport[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [column, rows] of reports.flatMap(({ missingIds = {} }) => Object.entries(missingIds))) {
    counts.set(column, (counts.get(column) ?? 0) + rows);
  }
  return Object.fromEntries(counts);
}

/** The keys of all the JSON that was read. */
export function censusOfKeys(reports: SplitReport[]): KeyCensus {
  return reports.reduce((census, { keys, rows }) => (keys ? census.add(keys, rows) : census), new KeyCensus());
}

/** The schema with the date orders and decimal marks that the input has shown. `split` is its first. */
export function withLearntStyles(schema: CubeSchema, reports: SplitReport[], split: Split | undefined): CubeSchema {
  const { styles: remembered = [] } = schema;
  const evidence = reports.flatMap((report) => report.evidence);
  if (split && !split.options.decimalMark) requireAssumed(split.name, remembered, evidence);
  const guesses = reports.flatMap((report) => report.guesses);
  const styles = learnStyles(remembered, [...evidence, ...assumedStyles(guesses, evidence)]);
  return { ...schema, styles: styles.length > 0 ? styles : undefined };
}

/** Refuses rows that mention none of a cube's ids. They would count as nobody, and most likely a key was renamed. */
export function requireSomeId({ name, distinct }: CubeSchema, reports: SplitReport[], label: string): void {
  const read = reports.filter(({ rows }) => rows > 0);
  const isUnseen = (column: string): boolean =>
    read.every(({ unseen }) => unseen.some((other) => columnKey(other) === columnKey(column)));
  if (read.length === 0 || distinct.length === 0 || !distinct.every(({ column }) => isUnseen(column))) return;
  const ids = distinct.map(({ column }) => quotedName(column)).join(" or ");
  throw new TriecubeError(
    "INVALID_INPUT",
    `No row of ${label} has the key ${ids}, by which cube ${quotedName(name)} counts. If the key was renamed, give it its old name. If these rows have no id, write the key with null.`,
  );
}
