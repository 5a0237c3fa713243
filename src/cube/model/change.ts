// A stored model may gain columns, and change the settings that no answer depends on. Nothing else may differ.

import { TriecubeError } from "../../errors.ts";
import { scaleOf } from "../../values/decimal.ts";
import { sameType, typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide } from "../../values/wide-decimal.ts";
import { widen } from "../../values/widen.ts";
import { quotedName } from "./errors.ts";
import { type CubeSchema, dimensionNames, rowColumns, type SchemaColumn, typeOf } from "./schema.ts";
import { asWideColumn } from "./wide-columns.ts";

/** Everything that gives a schema's stored rows their meaning: what each thing is, by how messages call it. */
function factsOf(schema: CubeSchema) {
  const { time, where, dimensions, derived, distinct, measures, computed, lookups } = schema;
  return new Map<string, string>([
    ["the time column", time ? `${quotedName(time.column)} by ${time.grain} in ${time.zone}` : "none"],
    ["the row filter", where === null ? "none" : quotedName(where.trim())],
    ...dimensions.map((name) => [`the dimension ${quotedName(name)}`, "there"] as const),
    ...measures.map((name) => [`the measure ${quotedName(name)}`, "there"] as const),
    ...derived.map(({ column, hosts }) => [`the derived column ${quotedName(column)}`, `keyed by ${hosts}`] as const),
    ...distinct.map(({ column, dictionary, scope }) => {
      const ids = dictionary === null ? "ready-made ids" : `in the ${scope} dictionary ${quotedName(dictionary)}`;
      return [`the distinct column ${quotedName(column)}`, ids] as const;
    }),
    ...computed.map(
      ({ column, sql }) => [`the computed column ${quotedName(column)}`, quotedName(sql.trim())] as const,
    ),
    ...lookups.map(({ name, on }) => {
      const keys = on.map((pair) => pair.join(" = ")).join(" and ");
      return [`the lookup ${quotedName(name)}`, `joined on ${keys}`] as const;
    }),
  ]);
}

/** Whether stored values can be read as another type. Only integers still show how they were spelled. */
function widensTo(stored: ColumnType, type: ColumnType): boolean {
  if (stored.kind === "integer" && type.kind === "text") return true;
  const wider = widen(stored, type);
  return wider?.kind === type.kind && scaleOf(wider) === scaleOf(type);
}

/** A model may declare a type that takes an inferred one's values exactly, and may stop mentioning one it declared. */
function keepsType(stored: SchemaColumn, { type, declared }: SchemaColumn): boolean {
  if (!declared || stored.type.kind === "unknown" || sameType(stored.type, type)) return true;
  return !stored.declared && type.kind !== "double" && widensTo(stored.type, type);
}

/** The first column that `stored` holds, and whose values cannot take the type that `next` gives it. */
export function retypedColumn(stored: CubeSchema, next: CubeSchema) {
  const held = [...dimensionNames(stored), ...stored.measures, ...(stored.details ?? [])];
  for (const { name, type } of next.columns) {
    const old = held.includes(name) ? typeOf(stored, name) : type;
    if (!widensTo(old, type)) return { name, was: typeName(old), is: typeName(type) };
  }
  return undefined;
}

/** What keeps rows built with `next` from joining rows built with `stored`, one sentence each. */
export function differences(stored: CubeSchema, next: CubeSchema): string[] {
  const facts = factsOf(next);
  const found = [...factsOf(stored)].flatMap(([thing, was]) => {
    const is = facts.get(thing);
    return is === was ? [] : [is === undefined ? `${thing} is gone` : `${thing} was ${was}, and is now ${is}`];
  });
  // A detail may take on another role, since the rows keep it either way.
  const inRows = rowColumns(next);
  for (const name of stored.details ?? [])
    if (!inRows.includes(name)) found.push(`the detail ${quotedName(name)} is gone`);
  const columns = new Map(stored.columns.map((column) => [column.name, column]));
  for (const column of next.columns) {
    const old = columns.get(column.name);
    if (!old || keepsType(old, column)) continue;
    found.push(`the type of ${quotedName(old.name)} was ${typeName(old.type)}, and is now ${typeName(column.type)}`);
  }
  for (const { column } of next.computed) {
    const wasRead = columns.has(column) && !stored.computed.some((old) => old.column === column);
    if (wasRead) found.push(`${quotedName(column)} was read from the input, and is now computed`);
  }
  return found;
}

/** `next`, with the stored types and the stored order of columns. Throws if the two must not be mixed. */
export function evolveSchema(stored: CubeSchema, next: CubeSchema): CubeSchema {
  const found = differences(stored, next);
  if (found.length > 0) {
    const byRebuild = stored.rows === false ? "" : "rebuild with no range, ";
    throw new TriecubeError(
      "INVALID_MODEL",
      `The model differs from the one that cube ${quotedName(stored.name)} was built with:\n${found.map((line) => `  - ${line}\n`).join("")}` +
        `A model may only gain columns, unless every day gets it. Use the stored model, build under another name, ${byRebuild}or load all files again with --replace all.`,
      { details: stored.rows === false ? {} : { cube: stored.name } },
    );
  }
  const types = new Map(stored.columns.map((column) => [column.name, column]));
  const oldFirst = (old: string[], all: string[]): string[] => [...new Set([...old, ...all])];
  const gainedIds = next.distinct.filter(({ column }) => !stored.distinct.some((old) => old.column === column));
  return {
    ...next,
    styles: stored.styles,
    columns: next.columns.map((column) => {
      const old = types.get(column.name);
      if (old && (old.verbatim || !column.declared)) return old;
      return old && isWide(old.type) ? asWideColumn(column) : column;
    }),
    dimensions: oldFirst(stored.dimensions, next.dimensions),
    measures: oldFirst(stored.measures, next.measures),
    distinct: [...stored.distinct, ...gainedIds],
  };
}
