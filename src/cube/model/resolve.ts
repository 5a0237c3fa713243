// Turns a model into a schema: names are spelled as the input spells them, and nothing is left to infer.
import type { Sample } from "../../input/index.ts";
import { ID_TYPE } from "../../values/id-spellings.ts";
import { foldName } from "../../values/names.ts";
import { isNumeric, isTemporal, parseTypeName, typeName } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { ColumnCatalog, type KnownColumn, UNKNOWN_TYPE } from "./column-catalog.ts";
import { resolveCuboidRules } from "./cuboid-rules.ts";
import { modelError, quotedName } from "./errors.ts";
import { withCoalescedIds, withIdTypes, withMatchingKeys } from "./id-types.ts";
import { type CompleteModel, completeModel, sparsenessOf } from "./inference/complete-model.ts";
import { withComputedRoles } from "./inference/computed-roles.ts";
import { deriveColumns, resolveLookups } from "./lookups.ts";
import { expanded, MAX_DIMENSIONS, type Model } from "./model.ts";
import { type CubeSchema, cuboidColumns, type DistinctColumn, type SchemaColumn, type TimeColumn } from "./schema.ts";
import { checkZone } from "./validate.ts";

/** What is known of the data before it is read. */
export interface ModelContext {
  sample: Sample;
  /** Whether the input may have columns that the sample lacks, as JSON may. */
  columnsMayGrow: boolean;
  /** The input's columns that cannot be read. */
  unreadable?: string[];
  /** The columns of each of the model's lookups, in order. */
  lookups: KnownColumn[][];
  /** The cube that the rows are added to, whose spellings stay. */
  stored?: CubeSchema;
  /** Overrides the zone of the time column, which may yet have to be inferred. */
  zone?: string;
}

/** Most models have no SQL, so its code loads on first use. */
async function columnsNamedBy(sql: string): Promise<string[]> {
  return (await import("../../expression/row-expression.ts")).columnsNamedBy(sql);
}

function catalogOf(model: Model, { sample, columnsMayGrow, unreadable, stored }: ModelContext): ColumnCatalog {
  const inputs = new ColumnCatalog(false);
  for (const { name, type } of sample.columns) inputs.add(name, type);
  const clash = Object.keys(model.computed ?? {}).find((name) => inputs.has(name));
  if (clash !== undefined) throw modelError(`computed.${clash}`, "has the name of a column of the input. Rename it.");

  const catalog = new ColumnCatalog(columnsMayGrow, unreadable);
  for (const { name, type } of [...(stored?.columns ?? []), ...sample.columns]) catalog.add(name, type);
  for (const name of Object.keys(model.computed ?? {})) catalog.add(name, UNKNOWN_TYPE);
  return catalog;
}

function resolveTime({ time }: CompleteModel, catalog: ColumnCatalog, override?: string): TimeColumn | null {
  if (override !== undefined) checkZone(override);
  if (time === null && override !== undefined) {
    throw modelError(
      "time",
      `is missing, so the zone ${quotedName(override)} has no use. Name a time column, or leave the zone out.`,
    );
  }
  if (time === null) return null;
  const { column, grain = "day", zone = "UTC" } = expanded(time);
  return { column: catalog.find(column, "time"), grain, zone: override ?? zone };
}

function resolveDistinct(model: CompleteModel, catalog: ColumnCatalog, types: Map<string, ColumnType>, sample: Sample) {
  const resolved = new Map<string, DistinctColumn>();
  for (const { column: name, dictionary, scope = "global" } of model.distinct.map(expanded)) {
    const column = catalog.find(name, "distinct");
    const readyMade = types.get(column)?.kind === "uint32";
    if (resolved.has(column)) throw modelError("distinct", `names ${quotedName(column)} twice. Keep one.`);
    if (readyMade && (dictionary !== undefined || scope === "local")) {
      throw modelError(
        "distinct",
        `gives ${quotedName(column)} a dictionary, but uint32 ids need none. Remove one of them.`,
      );
    }
    const entry = { column, dictionary: readyMade ? null : (dictionary ?? column), scope };
    const sparse = sparsenessOf(sample, column);
    resolved.set(column, sparse ? { ...entry, sparse } : entry);
  }
  // A dictionary that is called after a column follows the column's spelling.
  const entries = [...resolved.values()];
  const spell = (name: string): string =>
    entries.find(({ column }) => foldName(column) === foldName(name))?.column ?? name;
  return entries.map((entry) => (entry.dictionary ? { ...entry, dictionary: spell(entry.dictionary) } : entry));
}

function checkRoleTypes({ time, measures }: CubeSchema, types: Map<string, ColumnType>): void {
  for (const [column, type] of types) {
    if (column === time?.column && !isTemporal(type)) {
      throw modelError(`types.${column}`, `is ${typeName(type)}, but the time column is a date or a timestamp.`);
    }
    if (measures.includes(column) && !isNumeric(type)) {
      throw modelError(`types.${column}`, `is ${typeName(type)}, but a measure is an integer, a decimal or a double.`);
    }
  }
}

/** The type with which a build starts. One that is not declared only widens. */
function typeColumn({ name, type }: KnownColumn, schema: CubeSchema, declared?: ColumnType): SchemaColumn {
  if (declared) return { name, type: declared, declared: true, ...(declared.kind === "text" && { verbatim: true }) };
  const isMeasure = schema.measures.includes(name);
  const isComputed = schema.computed.some(({ column }) => column === name);
  if (schema.distinct.some(({ column }) => column === name) && !isComputed) {
    if (name === schema.time?.column) {
      throw modelError("distinct", `names the time column. Remove it: a dimension's values can be counted as it is.`);
    }
    if (!isMeasure) return { name, type: { kind: "text" }, declared: true };
    // A dictionary's keys keep their type for ever, so it cannot be left to widen.
    if (type.kind === "integer") return { name, type, declared: true };
    throw modelError(
      "types",
      `lacks ${quotedName(name)}, which is both a distinct column and a measure. Give its type.`,
    );
  }
  // Keys are ids of rows: an empty one is none, and 12.10 is not 12.1.
  const isOwnKey = name === schema.key && !isComputed && !isMeasure && name !== schema.time?.column;
  if (isOwnKey && ["text", "decimal", "double"].includes(type.kind)) return { name, type: ID_TYPE, declared: false };
  // The sample sees an epoch as an integer, and a measure with one bad value as text.
  const misleading = name === schema.time?.column ? !isTemporal(type) : isMeasure && !isNumeric(type);
  return { name, type: misleading ? UNKNOWN_TYPE : type, declared: false };
}

/** Infers what a valid model leaves out, and checks its names against the data. */
export async function resolveModel(given: Model, context: ModelContext): Promise<CubeSchema> {
  const catalog = catalogOf(given, context);
  const lookups = resolveLookups(given, context.lookups, catalog);
  const model = await withComputedRoles(completeModel(given, context.sample), catalog.all, context.stored);
  const types = new Map(
    Object.entries(model.types ?? {}).map(([name, type]) => [
      catalog.find(name, "types"),
      parseTypeName(type) as ColumnType,
    ]),
  );

  const computed = Object.entries(model.computed ?? {}).map(([name, sql]) => ({
    column: catalog.find(name, "computed"),
    sql: String(sql),
  }));
  for (const { column, sql } of computed) catalog.findAll(await columnsNamedBy(sql), `computed.${column}`);
  if (model.where) catalog.findAll(await columnsNamedBy(model.where), "where");

  const time = resolveTime(model, catalog, context.zone);
  if (model.retention && !time) {
    throw modelError("retention", "counts days, but the cube has no time column. Name one, or remove it.");
  }
  const dimensions = catalog.findAll([...(time ? [time.column] : []), ...model.dimensions], "dimensions");
  const derived = deriveColumns(lookups, dimensions, given.dimensions === undefined);
  if (dimensions.length > MAX_DIMENSIONS) {
    throw modelError(
      "dimensions",
      `come to ${dimensions.length} with the time column and lookups' keys, and a cube has at most ${MAX_DIMENSIONS}. Leave some out.`,
    );
  }
  const schema: CubeSchema = {
    name: model.name,
    columns: [],
    time,
    dimensions,
    derived,
    distinct: resolveDistinct(model, catalog, types, context.sample),
    measures: catalog.findAll(model.measures, "measures"),
    rows: model.rows === false ? false : undefined,
    key: model.key ? catalog.find(model.key, "key") : undefined,
    computed,
    where: model.where ?? null,
    lookups: lookups.map(({ name, file, on, columns }) => ({ name, file, on, columns })),
    ...resolveCuboidRules(model, dimensions, catalog),
    retention: model.retention ?? undefined,
    merge: model.merge,
  };
  const inCuboids = cuboidColumns(schema);
  const details = catalog.findAll(model.details ?? [], "details").filter((name) => !inCuboids.includes(name));
  if (details.length > 0 && model.rows !== false) schema.details = details;
  checkRoleTypes(schema, types);
  const columns = catalog.used.map((column) => typeColumn(column, schema, types.get(column.name)));
  return withMatchingKeys(withCoalescedIds(withIdTypes({ ...schema, columns })));
}
