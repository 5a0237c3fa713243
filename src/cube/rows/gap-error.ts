import { TriecubeError } from "../../errors.ts";
import { formatDate } from "../../values/calendar.ts";
import { commandLine } from "../model/commands.ts";
import type { DayRange } from "../segment/segment.ts";
import type { RowGap, RowSource } from "./request.ts";

const MOST_NAMED_RANGES = 5;

const formatRange = ([first, last]: DayRange): string =>
  first === last ? formatDate(first) : `${formatDate(first)}..${formatDate(last)}`;

/** Says which rows a query needs and cannot have, and the command that brings them. */
export function gapError({ location, schema, published }: RowSource, { days, undated, column }: RowGap): TriecubeError {
  const cube = JSON.stringify(schema.name);
  if (published) {
    const lacked = column === undefined ? "its rows" : `the column ${JSON.stringify(column)}`;
    return new TriecubeError(
      "UNANSWERABLE",
      `This query needs ${lacked}, which this copy of cube ${cube} was published without. Query the store itself, or publish it with --rows.`,
    );
  }
  const named =
    days.slice(0, MOST_NAMED_RANGES).map(formatRange).join(", ") + (days.length > MOST_NAMED_RANGES ? " and more" : "");
  const which = [
    days.length > 0 && `the days ${named}`,
    undated && (schema.time ? "the rows with no time" : "some loads"),
  ].filter(Boolean);
  const range = undated ? "all" : formatRange([days[0][0], days[days.length - 1][1]]);
  const needed = column === undefined ? "the rows" : `the column ${JSON.stringify(column)}`;
  const reload = commandLine(
    "build",
    location,
    "FILE...",
    "--cube",
    schema.name,
    "--replace",
    range,
    ...(schema.rows === false ? ["--rows"] : []),
  );
  const rebuild = (...options: string[]): string =>
    commandLine("rebuild", location, range, "--cube", schema.name, ...options);
  const isMade = [...schema.computed, ...schema.derived].some((made) => made.column === column);
  const ifNever =
    column === undefined
      ? ""
      : `\nIf their files never had it, make it NULL there: ${rebuild("--missing-as-null", column)}`;
  const remedy = isMade ? `rebuild them: ${rebuild()}` : `load them again from their files: ${reload}${ifNever}`;
  return new TriecubeError(
    "UNANSWERABLE",
    `This query needs ${needed} of cube ${cube}, and ${which.join(" and ")} were built without ${column === undefined ? "a row table" : "it"}. ` +
      `Filter ${undated ? "them" : "those days"} out, or ${remedy}`,
    { details: { cube: schema.name, days: days.map(formatRange) } },
  );
}
