// A query thread's work for PostgreSQL's clients.
import type { Database } from "../../../../src/database/index.ts";
import { TriecubeError } from "../../../../src/errors.ts";
import type { ColumnarResult } from "../../../../src/sql/index.ts";
import type { Description, QueryRequest } from "../postgres/backend.ts";
import { postgresError } from "../postgres/errors.ts";
import { decodeParameter, engineTypeOf, needsType } from "../postgres/values/decode.ts";
import { oidOf, type Parameter, pgTypeOf, UNSPECIFIED } from "../postgres/values/types.ts";
import { fieldsOf } from "./row-reader.ts";

const PLAN_COLUMNS: ColumnarResult["columns"] = [{ name: "QUERY PLAN", type: { kind: "text" } }];

/** A version that a transaction holds may expire, or be vacuumed. */
export async function atVersion<Result>(version: number | undefined, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (version === undefined || !(error instanceof TriecubeError && error.code === "NOT_FOUND")) throw error;
    throw postgresError("snapshot_too_old", "The version that this transaction reads is gone. Begin another.");
  }
}

export async function describeForClient(db: Database, request: QueryRequest, declared: number[]): Promise<Description> {
  const snapshot = await db.snapshot(request.version);
  const { parameters, columns } = await snapshot.types(request.sql, declared.map(engineTypeOf));
  const oids = Array.from({ length: Math.max(parameters.length, declared.length) }, (_, i) =>
    (declared[i] ?? UNSPECIFIED) === UNSPECIFIED ? oidOf(pgTypeOf(parameters[i] ?? { kind: "text" })) : declared[i],
  );
  return { oids, fields: fieldsOf(request.explain ? PLAN_COLUMNS : columns) };
}

async function valuesOf(db: Database, request: QueryRequest, parameters: Parameter[]): Promise<unknown[]> {
  if (!parameters.some(needsType)) return parameters.map(decodeParameter);
  const { oids } = await describeForClient(
    db,
    request,
    parameters.map(({ oid }) => oid),
  );
  return parameters.map((parameter, i) =>
    decodeParameter(needsType(parameter) ? { ...parameter, oid: oids[i] } : parameter),
  );
}

export async function startQuery(
  db: Database,
  request: QueryRequest,
  parameters: Parameter[],
  signal: AbortSignal,
): Promise<ColumnarResult> {
  const { sql, version, explain } = request;
  const values = await valuesOf(db, request, parameters);
  if (!explain) return (version === undefined ? db : await db.snapshot(version)).columnar(sql, values, { signal });
  const { text } = await (await db.snapshot(version)).plan(sql, values, { ...explain, signal });
  async function* lines(): AsyncGenerator<string[][]> {
    yield [text.trimEnd().split("\n")];
  }
  return { columns: PLAN_COLUMNS, batches: lines() };
}
