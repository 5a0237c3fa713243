// The script of the threads that answer queries. All parsing, running and encoding happens here.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { open } from "../../../../src/database/index.ts";
import { loadParser } from "../../../../src/expression/parse/parser.ts";
import { fileStore } from "../../file-store.ts";
import { nodeHost } from "../../host.ts";
import { Rpc, transferring } from "../../rpc.ts";
import { remoteStore, type StoreMethods } from "../../store-rpc.ts";
import { withoutLiterals } from "../history/literals.ts";
import type { QueryRequest } from "../postgres/backend.ts";
import { analyse } from "../postgres/statements/analyse.ts";
import type { Format, Parameter } from "../postgres/values/types.ts";
import { AnswerReader, type Question } from "./http-answers.ts";
import { KeptResults } from "./kept-results.ts";
import { atVersion, describeForClient, startQuery } from "./postgres-queries.ts";
import { fieldsOf, RowReader, type RowsWanted } from "./row-reader.ts";

export interface QueryThreadData {
  location: string;
  readOnly?: boolean;
  /** A folder is opened here, which spares copying its bytes through the main thread. Any other store is borrowed. */
  folder?: { folder: string; durable: boolean };
  memory: number;
}

interface OpenRequest {
  id: number;
  request: QueryRequest;
  parameters: Parameter[];
  formats?: Format[];
}

const rows = new KeptResults<RowReader>();
const answers = new KeptResults<AnswerReader>();

const methods = {
  async start(): Promise<void> {
    await Promise.all([loadParser(), methods.newestVersion()]);
  },

  newestVersion: async (): Promise<number> => (await (await database).snapshot()).version,

  tables: async (version: number | undefined) =>
    (await atVersion(version, (await database).snapshot(version))).tables(),

  async analyse(sql: string) {
    const tables = /\b(select|table)\b/i.test(sql) ? await methods.tables(undefined) : [];
    return analyse(
      sql,
      tables.map(({ name }) => name.toLowerCase()),
    );
  },

  describe: async ({ request, oids }: { request: QueryRequest; oids: number[] }) =>
    atVersion(request.version, describeForClient(await database, request, oids)),

  async openRows({ id, request, parameters, formats }: OpenRequest, signal: AbortSignal) {
    const start = async (stop: AbortSignal): Promise<RowReader> =>
      new RowReader(await startQuery(await database, request, parameters, stop));
    const fields = fieldsOf((await atVersion(request.version, rows.open(id, signal, start))).columns);
    const first =
      formats && (await methods.readRows({ id, version: request.version, count: Infinity, formats }, signal));
    return transferring({ fields, first }, first ? [first.bytes.buffer as ArrayBuffer] : []);
  },

  readRows: (request: RowsWanted & { id: number; version?: number }, signal: AbortSignal) =>
    atVersion(
      request.version,
      rows.read(request.id, signal, (reader) => reader.read(request)),
    ),

  async openAnswer({ id, question }: { id: number; question: Question }, signal: AbortSignal) {
    await answers.open(id, signal, async (stop) => new AnswerReader(await database, question, stop));
    return methods.readAnswer(id, signal);
  },

  readAnswer: (id: number, signal: AbortSignal) => answers.read(id, signal, (reader) => reader.read()),

  close(id: number): void {
    rows.close(id);
    answers.close(id);
  },

  post: async ({ bytes, ...options }: { bytes: Uint8Array; cube: string; format?: "csv" | "jsonl"; key?: string }) =>
    (await database).post(bytes, options),

  /** Waits for posts, and the merges that follow them. */
  finish: async () => (await database).close(),

  withoutLiterals: (sqls: string[]) => Promise.all(sqls.map(withoutLiterals)),
};

export type QueryMethods = typeof methods;

const { folder, memory, ...lent }: QueryThreadData = workerData;
const rpc = new Rpc<StoreMethods>(parentPort as MessagePort, methods);
const store = folder ? fileStore(folder.folder, folder) : { ...remoteStore(rpc, lent), host: nodeHost };
// The pool has a thread for each core already, so a query starts no helpers of its own.
const database = open(store, { memory, workers: 1 });
