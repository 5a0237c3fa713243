// Combines what a caller says with what the store and the input say, into the schema that a build starts with.
import { inputColumns } from "../../cube/build/extract/requests.ts";
import type { StoredLookup } from "../../cube/build/extract/stored-lookup.ts";
import { evolveSchema } from "../../cube/model/change.ts";
import type { KnownColumn } from "../../cube/model/column-catalog.ts";
import { describeSchema } from "../../cube/model/describe.ts";
import { modelError, quotedName } from "../../cube/model/errors.ts";
import { hasNoRoles, openRoles, suggestKey } from "../../cube/model/inference/complete-model.ts";
import { expanded, type LookupModel, type Model } from "../../cube/model/model.ts";
import { resolveModel } from "../../cube/model/resolve.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { validateModel } from "../../cube/model/validate.ts";
import { TriecubeError } from "../../errors.ts";
import { missingColumn } from "../../input/batch/column-names.ts";
import {
  columnKey,
  emptyColumn,
  type InputOptions,
  type InputTable,
  openInput,
  type Sample,
} from "../../input/index.ts";
import { foldName } from "../../values/names.ts";
import { type CubeState, findCube, type StoreContents } from "../state/cube-state.ts";
import type { ModelChoice, ModelOptions } from "./options.ts";

/** The name of a cube that neither the caller nor a file names. */
export const DEFAULT_NAME = "events";

/** A build's schema and lookups. `close` lets go of the lookups' sources. */
export interface ChosenModel {
  schema: CubeSchema;
  lookups: Map<string, InputTable | StoredLookup>;
  choice: ModelChoice;
  close(): Promise<unknown>;
}

const withoutUndefined = <Fields extends object>(fields: Fields): Partial<Fields> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;

/** The cube that a build is for, if the store has it. */
export function targetCube(contents: StoreContents, { cube, model }: ModelOptions): CubeState | undefined {
  return findCube(contents, cube ?? model?.name);
}

/** The options that name columns. A column that the model has already keeps its settings. */
function overridesOf(options: ModelOptions, model: Partial<Model>): Partial<Model> {
  const { time, dimensions, distinct, measures, details, rows, key } = options;
  const keepSettings = <Entry extends { column: string }>(name: string, entries: (string | Entry)[]): string | Entry =>
    entries.find((entry) => foldName(expanded(entry).column) === foldName(String(name))) ?? name;
  return withoutUndefined({
    time: time && keepSettings(time, model.time ? [model.time] : []),
    dimensions,
    distinct: Array.isArray(distinct) ? distinct.map((name) => keepSettings(name, model.distinct ?? [])) : distinct,
    measures,
    details: details ?? (rows === false && !options.model?.details ? [] : undefined),
    rows,
    key,
  });
}

/**
 * A model that says more than its name is taken at its word on filters, computed columns, lookups and retention. Only
 * what a first build would have inferred, or advice has added, comes from the store.
 */
function inheritedParts(given: Partial<Model>, stored: CubeSchema | undefined, anew: boolean): Partial<Model> {
  if (!stored) return {};
  const whole = describeSchema(stored);
  if (Object.keys(given).every((key) => key === "name" || key === "$schema")) return whole;
  const { time, dimensions, distinct, measures, details, rows, types, groups, cuboids } = whole;
  return anew ? {} : withoutUndefined({ time, dimensions, distinct, measures, details, rows, types, groups, cuboids });
}

/** A model with what it leaves to the store filled in. */
export function withStoredParts(model: Model | undefined, stored: CubeSchema): Partial<Model> {
  const given = withoutUndefined(model ?? {}) as Partial<Model>;
  return { ...inheritedParts(given, stored, false), ...given, name: stored.name };
}

/** The retention period that a build will leave the cube with. */
export function nextRetention({ model }: ModelOptions, { schema }: CubeState): Model["retention"] {
  return withStoredParts(model, schema).retention;
}

async function openLookup(lookup: LookupModel, index: number, state: CubeState | undefined, options: InputOptions) {
  if (lookup.source !== undefined) return openInput(lookup.source, options);
  const copy = state?.lookups.find(([name]) => name === lookup.name)?.[1];
  if (copy) return copy;
  throw modelError(`lookups[${index}]`, `has no rows. Give it a "source" or, on the command line, a "file".`);
}

async function columnsOf(lookup: InputTable | StoredLookup): Promise<KnownColumn[]> {
  return "sample" in lookup ? (await lookup.sample()).columns : lookup.columns;
}

/** The sample with those of the columns that the input may lack, and does. */
function withEmptyColumns(sample: Sample, names: string[] = []): Sample {
  const lacked = names.filter((name) => sample.columns.every((column) => columnKey(column.name) !== columnKey(name)));
  return { ...sample, columns: [...sample.columns, ...lacked.map(emptyColumn)] };
}

/** The store's only cube takes a build that names none, but a file without its time and most other columns is not meant for it. */
function refuseOtherTable(input: InputTable, sample: Sample, stored: CubeSchema): void {
  const present = new Set(sample.columns.map(({ name }) => columnKey(name)));
  const wanted = inputColumns(stored).map(({ name }) => name);
  const lacked = wanted.filter((name) => !present.has(columnKey(name)));
  if (sample.rows === 0 || 2 * lacked.length <= wanted.length || (stored.time && !lacked.includes(stored.time.column)))
    return;
  const { code, message } = missingColumn(input.label, stored.time?.column ?? lacked[0], input.columns);
  throw new TriecubeError(
    code,
    `${message} If it is not for cube ${quotedName(stored.name)}, name another with --cube.`,
  );
}

/** With `anew`, none of the cube's rows will stay, so the model need not agree with the stored one. */
export async function chooseModel(
  input: InputTable,
  state: CubeState | undefined,
  options: ModelOptions,
  anew: boolean,
): Promise<ChosenModel> {
  const given = withoutUndefined(options.model ?? {}) as Partial<Model>;
  const name = state?.schema.name ?? options.cube ?? given.name ?? (input.name || DEFAULT_NAME);
  const combined = { ...inheritedParts(given, state?.schema, anew), ...given, name };
  const model = validateModel({ ...combined, ...overridesOf(options, combined) });

  const lookups: ChosenModel["lookups"] = new Map();
  const close = () => Promise.all([...lookups.values()].map((lookup) => "close" in lookup && lookup.close()));
  try {
    const lookupColumns: KnownColumn[][] = [];
    for (const [index, lookup] of (model.lookups ?? []).entries()) {
      // A lookup's file may spell its fields its own way, but one program has likely saved both.
      const { encoding, dateOrder, decimalMark } = options;
      const opened = await openLookup(lookup, index, state, { encoding, ifAmbiguous: { dateOrder, decimalMark } });
      lookups.set(lookup.name, opened);
      lookupColumns.push(await columnsOf(opened));
    }
    const sample = withEmptyColumns(await input.sample(), options.missingAsNull);
    if (sample.rows === 0 && hasNoRoles(model)) {
      if (sample.fault) throw sample.fault;
      throw new TriecubeError(
        "INVALID_INPUT",
        `The input has no rows to infer a model of ${quotedName(name)} from. Give some, or a model.`,
      );
    }
    const stored = anew ? undefined : state?.schema;
    const { columnsMayGrow, unreadable } = input;
    if (stored && (options.cube ?? given.name) === undefined && !columnsMayGrow)
      refuseOtherTable(input, sample, stored);
    const resolved = await resolveModel(model, {
      sample,
      columnsMayGrow,
      unreadable,
      lookups: lookupColumns,
      stored,
      zone: options.zone,
    });
    const schema = stored ? evolveSchema(stored, resolved) : resolved;
    const read = new Set(schema.columns.map((column) => foldName(column.name)));
    const isLeftOut = (column: string): boolean => !read.has(foldName(column));
    const inferred = openRoles(model).length > 0;
    const choice = {
      model: describeSchema(schema),
      inferred,
      suggestedKey: stored ? undefined : suggestKey(schema, sample),
      leftOut: [...input.columns, ...(input.laterColumns ?? []), ...input.unreadable].filter(isLeftOut),
      rareKeys: input.rare.filter(isLeftOut),
      storedLookups: [...lookups].flatMap(([lookup, source]) => ("sample" in source ? [] : [lookup])),
    };
    return { schema, lookups, choice, close };
  } catch (error) {
    await close();
    throw error;
  }
}
