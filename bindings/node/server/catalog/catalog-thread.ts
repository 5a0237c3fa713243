// The script of the catalog's thread. Values pass through in PostgreSQL's own encoding, so every type works.
import { type MessagePort, parentPort } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { TriecubeError } from "../../../../src/errors.ts";
import { Rpc } from "../../rpc.ts";
import { MAX_CATALOG_RESULT_BYTES } from "../limits.ts";
import type { Description, QueryRequest, RowChunk } from "../postgres/backend.ts";
import type { Format, Parameter, PgField } from "../postgres/values/types.ts";
import { FrameReader } from "../postgres/wire/frames.ts";
import type { Payload } from "../postgres/wire/payload.ts";
import { MessageWriter } from "../postgres/wire/writer.ts";
import { LOCK_DOWN, Mirror, type MirroredTable } from "./mirror.ts";

export interface CatalogQuery extends QueryRequest {
  tables: MirroredTable[];
  oids: number[];
  /** Without it, the query is only described. */
  run?: { parameters: Parameter[]; formats: Format[] };
}

/** Its files are in memory, so it has none of the host's. */
const startParams = [...PGlite.defaultStartParams, "-c", "shared_buffers=4MB", "-c", "temp_file_limit=64MB"];

let started: { db: PGlite; mirror: Mirror };

function messagesOf({ sql, oids, run }: CatalogQuery): Uint8Array {
  const out = new MessageWriter();
  out.message("P", () =>
    out
      .string("")
      .string(sql)
      .list(oids, (oid) => out.int32(oid)),
  );
  out.message("D", () => out.letter("S").string(""));
  if (run) {
    out.message("B", () => {
      out
        .string("")
        .string("")
        .list(run.parameters, ({ format }) => out.int16(format));
      out.list(run.parameters, ({ bytes }) => (bytes ? out.int32(bytes.length).bytes(bytes) : out.int32(-1)));
      out.list(run.formats, (format) => out.int16(format));
    });
    out.message("E", () => out.string("").int32(0));
  }
  return out.message("S").take();
}

function readField(payload: Payload): PgField {
  // The source's table and column come before the type, and the format after it.
  const [name] = [payload.string(), payload.int32(), payload.int16()];
  const [oid, size, modifier] = [payload.uint32(), payload.int16(), payload.int32(), payload.int16()];
  return { name, oid, size, modifier };
}

function readError(payload: Payload, sql: string): TriecubeError {
  const fields: Record<string, string> = {};
  for (let code = payload.letter(); code !== "\0"; code = payload.letter()) fields[code] = payload.string();
  const position = fields.P ? [...sql].slice(0, Number(fields.P) - 1).join("").length : undefined;
  return new TriecubeError("INVALID_SQL", fields.M, { details: { sqlstate: fields.C, position } });
}

async function exchange(query: CatalogQuery): Promise<Description & { rows: RowChunk }> {
  const frames = new FrameReader();
  let received = 0;
  const onRawData = (bytes: Uint8Array): void => {
    received += bytes.length;
    if (received <= MAX_CATALOG_RESULT_BYTES) frames.push(Buffer.from(bytes));
  };
  await started.db.execProtocolRawStream(messagesOf(query), { onRawData });
  if (received > MAX_CATALOG_RESULT_BYTES) {
    throw new TriecubeError(
      "LIMIT",
      `An answer of the catalog may have ${MAX_CATALOG_RESULT_BYTES} bytes. Ask for less.`,
    );
  }
  const description: Description = { oids: [], fields: [] };
  const out = new MessageWriter();
  let count = 0;
  for (let message = frames.take(true, received); message; message = frames.take(true, received)) {
    const { type, payload } = message;
    if (type === "E") throw readError(payload, query.sql);
    if (type === "t") description.oids = payload.list(() => payload.uint32());
    if (type === "T") description.fields = payload.list(() => readField(payload));
    if (type !== "D") continue;
    out.message(type, () => out.bytes(payload.rest()));
    count++;
  }
  return { ...description, rows: { bytes: new Uint8Array(out.take()), count, isLast: true } };
}

const methods = {
  async makeImage(): Promise<Uint8Array> {
    const db = await PGlite.create({ startParams });
    await db.exec(LOCK_DOWN);
    return new Uint8Array(await (await db.dumpDataDir("gzip")).arrayBuffer());
  },

  async start(image: Uint8Array): Promise<void> {
    const db = await PGlite.create({ startParams, loadDataDir: new Blob([image as Uint8Array<ArrayBuffer>]) });
    started = { db, mirror: await Mirror.of(db) };
  },

  ask: (query: CatalogQuery) => started.mirror.asReader(query.tables, query.identity, () => exchange(query)),
};

export type CatalogMethods = typeof methods;

new Rpc(parentPort as MessagePort, methods);
