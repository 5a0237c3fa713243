// Whether rows that were read may join a cube as it is now. It is asked again after every lost race.

import { retypedColumn } from "../../cube/model/change.ts";
import { thenRemodel } from "../../cube/model/commands.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import { quotedName } from "../../cube/model/errors.ts";
import { type CubeSchema, typeOf } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import { widen } from "../../values/widen.ts";
import type { CubeState, Receipt } from "../state/cube-state.ts";
import {
  type Dated,
  type DaySelection,
  daysInside,
  daysOutside,
  formatDays,
  formatSelection,
  shareIn,
  unionOfDays,
} from "../state/days.ts";

const LISTED_FILES = 12;

/** Refuses rows of days that the cube holds, since the caller has not said whether they add or replace. */
export function refuseOverlap({ schema, segments }: CubeState, input: Dated): void {
  const held = unionOfDays(segments);
  const shared = input.days.flatMap((range) => daysInside(held, range));
  if (shared.length > 0) {
    // A range that reached back to a stray late row would wipe every day between.
    const replace =
      input.days.length === 1
        ? `, or --replace ${formatSelection(input.days[0])} to replace all that it holds of those days`
        : `. They are of ${formatDays(input.days)}, so one --replace would also empty the days between`;
    throw new TriecubeError(
      "OVERLAP",
      `Cube ${quotedName(schema.name)} already holds ${formatDays(shared)}. Give --append to add these rows to it${replace}.`,
    );
  }
  // A few rows with no time in each daily load are no sign of a repeated load. A load of nothing else may be one.
  if (input.days.length === 0 && segments.some(({ undated, days }) => undated || days.length === 0)) {
    throw new TriecubeError(
      "OVERLAP",
      `Cube ${quotedName(schema.name)} already holds rows with no time, as these are. Give --append to add them, or --replace all to start again.`,
    );
  }
}

/**
 * Refuses rows that a replace would leave beside the old rows of their own days. A wider range would take out what other
 * files gave to those days, as neighbouring UTC files do to a local day, so the advice names them among the `held`.
 */
export function refuseStrays(input: Dated, selection: DaySelection, held: readonly Receipt[], names: string[]): void {
  if (selection === "all") return;
  const outside = daysOutside(input.days, selection);
  if (outside.length === 0 && !input.undated) return;
  const refusal = `The input has rows ${outside.length > 0 ? `of ${formatDays(outside)}` : "with no time"}, outside the range to replace, ${formatSelection(selection)}.`;
  if (input.undated) {
    throw new TriecubeError(
      "INVALID_INPUT",
      `${refusal} Load those rows apart with --append, or add --skip-outside to leave them out.`,
    );
  }
  const ends = [...selection, ...input.days.flat()];
  const wider: DayRange = [ends.reduce((a, b) => Math.min(a, b)), ends.reduce((a, b) => Math.max(a, b))];
  const sharing = held.filter((receipt) => receipt.partial !== "replaced" && shareIn(receipt, wider) !== "none");
  const others = [...new Set(sharing.map(({ name }) => name))].filter((name) => !names.includes(name));
  const listed = others.slice(0, LISTED_FILES).join(", ") + (others.length > LISTED_FILES ? " and more" : "");
  const advice =
    others.length > 0
      ? `A wider range would also take out the rows that other files gave to those days: ${listed}. Give again each of those that this input does not correct, with --replace ${formatSelection(wider)} --skip-outside.`
      : `Widen the range to ${formatSelection(wider)} if this input has all the rows of those days, or load those rows apart with --append.`;
  throw new TriecubeError("INVALID_INPUT", `${refusal} ${advice}`);
}

/** Refuses a type that the stored values cannot take, such as text where numbers have lost their spelling. */
export function refuseRetyping(location: string, { schema: stored, segments }: CubeState, built: CubeSchema): void {
  const retyped = retypedColumn(stored, built);
  if (!retyped) return;
  const { name, was, is } = retyped;
  throw new TriecubeError(
    "INVALID_INPUT",
    `Column ${quotedName(name)} is stored as ${was}, but this input holds ${is} in it. Correct the input; ` +
      `or declare ${was} in the model's "types" and give --max-bad-rows; or declare ${is} there, ${thenRemodel({ location, schema: stored, segments })}`,
  );
}

/**
 * The schema for the rows of both, after another writer changed the cube from `started` to `current`. Gives `undefined`
 * if the rows that were read as `built` no longer fit.
 */
export function reconcile(
  started: CubeSchema | undefined,
  current: CubeSchema,
  built: CubeSchema,
): CubeSchema | undefined {
  if (JSON.stringify(current) === JSON.stringify(started)) return built;
  const modelOf = (schema?: CubeSchema): string => JSON.stringify(schema && describeSchema(schema));
  if (modelOf(current) !== modelOf(started) && modelOf(current) !== modelOf(built)) return undefined;
  const columns: CubeSchema["columns"] = [];
  for (const column of built.columns) {
    const isShared = !column.declared && current.columns.some(({ name }) => name === column.name);
    const type = isShared ? widen(typeOf(current, column.name), column.type) : column.type;
    if (!type) return undefined;
    columns.push({ ...column, type });
  }
  return { ...built, columns };
}
