// Reads a build's input and lookups into scratch, and settles the types.

import { TriecubeError } from "../../../errors.ts";
import type { BadRow, InputTable, KeyCensus } from "../../../input/index.ts";
import { withWitnesses } from "../../../input/table/witnesses.ts";
import { typeName } from "../../../values/type-names.ts";
import { widen } from "../../../values/widen.ts";
import type { Table } from "../../columns/table.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import { refuseWideRoles, withWideMeasuresAsDimensions } from "../../model/wide-columns.ts";
import type { Runner } from "../schedule/runner.ts";
import { joinableRows } from "../transform/join.ts";
import type { PreparedBatch } from "./batch.ts";
import { censusOfKeys, countMissingIds, requireSomeId, withLearntStyles } from "./findings.ts";
import { type LookupSource, loadLookup } from "./lookups.ts";
import { readSettled } from "./read-splits.ts";
import { inputColumns, requestFor, widenSchema, withRoomFor } from "./requests.ts";

/** What a build reads. */
export interface BuildInput {
  /** Its inferred types are a floor, which the input may widen. */
  schema: CubeSchema;
  input: InputTable;
  /** One for each of the schema's lookups. */
  lookups?: ReadonlyMap<string, LookupSource>;
  /** The columns that the cube has already. JSON that never mentions one gives NULLs, where a new one is refused. */
  knownColumns?: readonly string[];
  /** Whether this is a small piece of a stream, which may well have no id at all. */
  partial?: boolean;
  /** Whether the cube serves one query, so that its columns may take any role that answers it. */
  transient?: boolean;
  /** Whether to take a sample of each input's rows. */
  sampled?: boolean;
}

export interface Extraction {
  schema: CubeSchema;
  /** `source` is the place of the batch's file or stream among the inputs. */
  batches: (PreparedBatch & { source: number })[];
  lookups: Map<string, Table>;
  badRows: BadRow[];
  missingIds: Record<string, number>;
  keys: KeyCensus;
}

/** Gives computed columns their types. A stray word in a column of numbers shows only here, so it is pointed out. */
async function typeFormulas(sampled: CubeSchema, read: CubeSchema): Promise<CubeSchema> {
  if (read.computed.length === 0 && read.where === null) return read;
  const { compileFormulas } = await import("../transform/expressions.ts");
  try {
    return (await compileFormulas(read)).schema;
  } catch (error) {
    const turned = sampled.columns.find(({ name, type }) => !widen(type, typeOf(read, name)));
    if (!turned || !(error instanceof TriecubeError)) throw error;
    throw new TriecubeError(
      "INVALID_INPUT",
      `${error.message}\nThe column "${turned.name}" began as ${typeName(turned.type)}, but later rows hold text in it. Declare its type in "types" to have those rows named.`,
      { cause: error },
    );
  }
}

export async function extractInput(runner: Runner, build: BuildInput, maxBadRows = 0): Promise<Extraction> {
  const { input, sampled } = build;
  let { schema } = build;
  await runner.scaleTo(input.bytes ?? 0);
  const reading = { memoryBytes: runner.budget.batchMemory, zone: schema.time?.zone };

  const lookups = new Map<string, Table>();
  const joinable = new Map<string, Table>();
  for (const lookup of schema.lookups) {
    const loaded = await loadLookup(
      runner.store,
      schema,
      lookup,
      build.lookups?.get(lookup.name) as LookupSource,
      reading,
    );
    schema = loaded.schema;
    lookups.set(lookup.name, loaded.table);
    joinable.set(lookup.name, joinableRows(lookup, loaded.table));
  }

  const columns = inputColumns(schema).map((column) => ({
    ...requestFor(schema, column),
    known: build.knownColumns?.includes(column.name),
  }));
  const request = { ...reading, columns, maxBadRows, remembered: schema.styles };
  const cut = input.splits(runner.budget.splitBytes(input.bytes ?? 0), runner.budget.slots);
  const wanted = columns.map(({ name }) => name);
  const planned = build.partial ? cut : withWitnesses(cut, input.columns, wanted, build.transient);
  const { results, badRows } = await readSettled(planned, request, (splits) =>
    Promise.all(splits.map((split) => runner.run("extract", { split, request, schema, sampled }, !split.location))),
  );
  if (input.bytes === undefined) await runner.scaleTo(runner.bytesRead);

  const reports = results.map(({ report }) => report);
  if (!build.partial) requireSomeId(schema, reports, input.label);
  const seen = results.flatMap(({ types }) => types);
  schema = await typeFormulas(schema, widenSchema(withLearntStyles(schema, reports, planned[0]), seen));
  const savedLookups = await runner.scratch.save(joinable);
  const batches = await Promise.all(
    results.map(async ({ split, prepared, waiting }) => {
      const late = await Promise.all(
        waiting.map((table) =>
          runner.run("prepare", { schema, file: split.name, table, lookups: savedLookups, sampled }),
        ),
      );
      return [...prepared, ...late].flatMap((batch) => (batch ? [{ ...batch, source: split.input }] : []));
    }),
  );
  schema = withRoomFor(
    schema,
    batches.flat().flatMap(({ extents }) => extents),
  );
  if (build.transient && schema.rows === false) schema = withWideMeasuresAsDimensions(schema);
  refuseWideRoles(schema);
  return {
    schema,
    batches: batches.flat(),
    lookups,
    badRows,
    missingIds: countMissingIds(reports),
    keys: censusOfKeys(reports),
  };
}
