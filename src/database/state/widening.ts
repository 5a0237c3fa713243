// Whether stored rows keep their values and their meaning once their columns' types have widened.

import { extentOf, outgrows, widenColumn } from "../../cube/columns/table.ts";
import { type CubePlace, thenRemodel } from "../../cube/model/commands.ts";
import { quotedName } from "../../cube/model/errors.ts";
import { type CubeSchema, typeOf } from "../../cube/model/schema.ts";
import { refuseWideRoles, withWideColumns } from "../../cube/model/wide-columns.ts";
import { CubeCache, CubeReader } from "../../cube/scan/reader.ts";
import { resultValues } from "../../cube/scan/result-columns.ts";
import { dimensionOf, readDimension } from "../../cube/segment/dimensions.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { findRowColumn, hasRows, PageIndex } from "../../cube/segment/pages.ts";
import type { Segment } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import { bindRowExpression } from "../../expression/row-expression.ts";
import { columnsOf, type Expression } from "../../expression/tree.ts";
import { MemoryPool } from "../../runtime/memory-pool.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { scaleOf } from "../../values/decimal.ts";
import { pack } from "../../values/packed.ts";
import { isNumeric, sameType, typeName } from "../../values/type-names.ts";
import { type ColumnType, toWhole } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { widenValues } from "../../values/widen.ts";
import type { CubeState } from "./cube-state.ts";

/** Each segment is read once, so nothing is worth keeping. */
const CACHE_BYTES = 1;
/** Values of these kinds are spelled alike in every type that they widen to, or are all NULL. */
const SPELLED_ALIKE = new Set(["text", "integer", "unknown"]);

/** The steps whose results depend on the types of their operands: whole division, and spelling a value as text. */
function typedSteps(node: Expression): string[] {
  if (node.kind !== "call") return [];
  const steps = node.args.flatMap(typedSteps);
  if (node.name === "/" && node.type.kind === "integer") steps.push("/");
  const { type } = node.args[0] ?? node;
  if (node.name === "cast" && node.type.kind === "text" && !SPELLED_ALIKE.has(type.kind)) {
    steps.push(`${type.kind} ${scaleOf(type)}`);
  }
  return steps;
}

async function refuseChangedFormulas(cube: CubePlace, next: CubeSchema, widened: string[]): Promise<void> {
  const stored = cube.schema;
  for (const sql of [...stored.computed.map((formula) => formula.sql), ...(stored.where ? [stored.where] : [])]) {
    const [before, after] = await Promise.all(
      [stored, next].map(({ columns, time }) => bindRowExpression(sql, columns, { zone: time?.zone })),
    );
    const column = columnsOf(before).find(({ name }) => widened.includes(name));
    if (!column || `${typedSteps(before)}` === `${typedSteps(after)}`) continue;
    const [was, is] = [stored, next].map((schema) => typeName(typeOf(schema, column.name)));
    throw new TriecubeError(
      "INVALID_INPUT",
      `Column ${quotedName(column.name)} is ${was} on some days and ${is} on others, and ${quotedName(sql)} gives different ` +
        `results for the two. Correct the input, or declare ${is} in the model's "types", ${thenRemodel(cube)}`,
    );
  }
}

function wouldRound(cube: CubePlace, column: string): TriecubeError {
  const message = `Column ${quotedName(column)} holds values of more than 18 digits, which a double would round. Give it a decimal type in the model's "types", or give it double, ${thenRemodel(cube)}`;
  return new TriecubeError("INVALID_INPUT", message);
}

async function detailBounds(store: Store, segment: Segment, column: string, type: ColumnType): Promise<PackedValues> {
  const place = hasRows(segment) ? findRowColumn(segment, column, "numbers") : -1;
  if (!hasRows(segment) || place < 0 || type.kind === "double") return pack([], type);
  const index = await PageIndex.read(store, segment);
  const entries = Array.from({ length: index.pages }, (_, page) => index.entry(place, page));
  const bounds = entries.flatMap(({ least, greatest }) => [toWhole(least), toWhole(greatest)]);
  return pack(widenValues(bounds, segment.rowTable.columns[place].type as ColumnType, type), type);
}

/** A dimension's values, the least and greatest of a measure or a detail, or none if the segment lacks the column. */
async function storedValues(store: Store, schema: CubeSchema, segment: Segment, column: string): Promise<PackedValues> {
  const type = typeOf(schema, column);
  if (dimensionOf(segment, column)) return (await readDimension(store, segment, column, type)).values;
  if (!segment.measures.some(({ name }) => name === column)) return detailBounds(store, segment, column, type);
  const { parts } = await new CubeReader(
    store,
    schema,
    [segment],
    new CubeCache(new MemoryPool(CACHE_BYTES)),
  ).aggregate({
    filters: [],
    keys: [],
    aggregates: (["min", "max"] as const).map((kind) => ({ kind, column })),
  });
  return pack(
    parts[0].columns.flatMap(resultValues).filter((value) => value !== null),
    type,
  );
}

/**
 * `next`, with those columns wide whose stored values need that. Throws unless the rows of the cube are then what they
 * would be if they had been built with it.
 */
export async function widenOverStored(
  store: Store,
  { schema, segments }: Pick<CubeState, "schema" | "segments">,
  next: CubeSchema,
): Promise<CubeSchema> {
  const widened = schema.columns.filter(
    ({ name, type }) => type.kind !== "unknown" && next.columns.some((c) => c.name === name && !sameType(c.type, type)),
  );
  if (segments.length === 0) return next;
  if (widened.length > 0) {
    await refuseChangedFormulas(
      { location: store.location, schema, segments },
      next,
      widened.map(({ name }) => name),
    );
  }
  const wide = schema.columns.filter(({ type }) => isWide(type)).map(({ name }) => name);
  for (const { name, type } of widened.filter((column) => isNumeric(typeOf(next, column.name)))) {
    if (isWide(type) && typeOf(next, name).kind === "double")
      throw wouldRound({ location: store.location, schema, segments }, name);
    for (const segment of isWide(type) ? [] : await openSegments(store, segments)) {
      const column = { type, values: await storedValues(store, schema, segment, name), codes: new Uint8Array() };
      if (outgrows(extentOf(column), typeOf(next, name))) wide.push(name);
      else widenColumn(name, column, typeOf(next, name));
    }
  }
  const fitted = withWideColumns(next, wide);
  if (fitted.columns.some(({ type }) => isWide(type))) {
    refuseWideRoles(fitted, fitted.rows !== false && (await openSegments(store, segments)).every(hasRows));
  }
  return fitted;
}
