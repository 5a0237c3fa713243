// Whether stored rows have all that a new model needs, and what it would leave out.

import { inputColumns } from "../../cube/build/extract/requests.ts";
import { commandLine } from "../../cube/model/commands.ts";
import { quotedName } from "../../cube/model/errors.ts";
import { type CubeSchema, cuboidColumns, rowColumns } from "../../cube/model/schema.ts";
import { hasRows, holdsColumn, type RowSegment } from "../../cube/segment/pages.ts";
import type { Segment } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import { columnKey } from "../../input/index.ts";
import { suggestion } from "../../values/names.ts";
import { formatDays, formatSelection, unionOfDays } from "../state/days.ts";

const describeRows = (segments: readonly Segment[]): string => {
  const days = unionOfDays(segments);
  return days.length > 0 ? `its rows of ${formatDays(days)}` : "its rows with no time";
};

export function requireRows(
  location: string,
  schema: CubeSchema,
  segments: Segment[],
): asserts segments is RowSegment[] {
  const rowless = segments.filter((segment) => !hasRows(segment));
  if (rowless.length === 0) return;
  const days = unionOfDays(rowless);
  const isDated = days.length > 0 && !rowless.some(({ undated }) => undated);
  const range = isDated ? formatSelection([days[0][0], days[days.length - 1][1]]) : "all";
  const command = commandLine("build", location, "FILE...", "--cube", schema.name, "--replace", range, "--rows");
  throw new TriecubeError(
    "UNSUPPORTED",
    `Cube ${quotedName(schema.name)} keeps only cuboids for ${describeRows(rowless)}, and a rebuild needs a row table. Give a range of other days, or first load those again from their files: ${command}`,
  );
}

/** Refuses a column that some of the rows never had, unless the caller has said that it is NULL there. */
export function requireColumns(
  stored: CubeSchema,
  next: CubeSchema,
  segments: readonly RowSegment[],
  missingAsNull: string[] = [],
): void {
  const inputs = inputColumns(stored).map(({ name }) => name);
  const made = stored.columns.map(({ name }) => name).filter((name) => !inputs.includes(name));
  const unmade = inputColumns(next).find(({ name }) => made.map(columnKey).includes(columnKey(name)));
  if (unmade) {
    const message = `The model keeps the column ${quotedName(unmade.name)}, but not the formula or lookup that gives it. Put that in the model, or list the column's role without it.`;
    throw new TriecubeError("INVALID_MODEL", message);
  }
  const allowed = missingAsNull.map(columnKey);
  const lackers = (name: string): RowSegment[] => segments.filter((segment) => !holdsColumn(segment, name));
  const missing = inputColumns(next).flatMap(({ name }) => (lackers(name).length > 0 ? name : []));
  const refused = missing.find((name) => !allowed.includes(columnKey(name)));
  if (refused === undefined) return;
  throw new TriecubeError(
    "INVALID_INPUT",
    `Cube ${quotedName(next.name)} stored ${describeRows(lackers(refused))} without the column ${quotedName(refused)}.${inputs.includes(refused) ? "" : suggestion(refused, inputs)} To make it NULL there, add --missing-as-null ${missing.join(",")}. If their files have it, load them again with --replace.`,
  );
}

/** The columns of the input that the rows hold now and would not hold then. No later rebuild could bring them back. */
export function discardedColumns(stored: CubeSchema, next: CubeSchema): string[] {
  const kept = [...rowColumns(next), ...cuboidColumns(next)];
  return inputColumns(stored).flatMap(({ name }) => (kept.includes(name) ? [] : name));
}

export function refuseDiscarding(next: CubeSchema, columns: string[]): void {
  if (columns.length === 0) return;
  const keep =
    next.rows === false ? "" : `To keep all, add --details ${[...(next.details ?? []), ...columns].join(",")}. `;
  throw new TriecubeError(
    "INVALID_MODEL",
    `This model would discard ${columns.map(quotedName).join(", ")} from cube ${quotedName(next.name)}, so nothing was rebuilt. ${keep}To go ahead, add --discard.`,
  );
}
