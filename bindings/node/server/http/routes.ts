// The routes that need the password.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { array, nullish, string, unknown } from "valibot";
import type { ExportFormat } from "../../../../src/output/export.ts";
import { requireOptions } from "../../../../src/values/options.ts";
import { transferring } from "../../rpc.ts";
import { historyLines, type QueryHistory } from "../history/history.ts";
import { MAX_POSTED_BYTES } from "../limits.ts";
import type { AnalysisName, Question } from "../threads/http-answers.ts";
import type { QueryPool } from "../threads/pool.ts";
import type { BodyReader, Exchange } from "./bodies.ts";
import { HttpError, jsonReply } from "./errors.ts";
import { acceptedFormat, MEDIA_TYPES, mediaTypeOf } from "./formats.ts";
import type { HttpReply } from "./reply.ts";

export interface Services {
  pool: QueryPool;
  history: QueryHistory;
  bodies: BodyReader;
  allowWrites: boolean;
  timeout: number;
}

/** `name` is what the route's pattern caught. It gives nothing if it has streamed the response itself. */
type Handler = (services: Services, exchange: Exchange, name: string) => Promise<HttpReply | undefined>;

const QUERY_RULES = { sql: string("the SQL, as a string"), params: nullish(array(unknown(), "a list of values")) };
const POSTED_FORMATS = new Map<string, "csv" | "jsonl">([
  ["text/csv", "csv"],
  ["application/x-ndjson", "jsonl"],
  ["application/jsonl", "jsonl"],
]);

/** Streams an answer as fast as the client takes it. The status waits for the first chunk, so most errors have their own. */
async function stream({ pool, timeout }: Services, response: ServerResponse, question: Question): Promise<undefined> {
  const stop = new AbortController();
  const { signal } = stop;
  const late = (): void =>
    stop.abort(new HttpError(504, "ABORTED", `The query took over ${timeout / 1000} s. Raise --timeout.`));
  const timer = timeout > 0 ? setTimeout(late, timeout) : undefined;
  const leave = (): void => stop.abort();
  response.once("close", leave);
  try {
    const { opened, thread, id, close } = await pool.keep(signal, (thread, id) =>
      thread.call("openAnswer", { id, question }, signal),
    );
    response.setHeader(
      "content-type",
      `${MEDIA_TYPES[question.format]}${question.format === "csv" ? "; charset=utf-8" : ""}`,
    );
    signal.addEventListener("abort", close);
    let chunk = opened;
    for (; !chunk.isLast; chunk = await thread.call("readAnswer", id, signal)) {
      if (!response.write(chunk.bytes)) await once(response, "drain", { signal });
    }
    response.off("close", leave).end(chunk.bytes);
    return undefined;
  } catch (error) {
    throw signal.reason ?? error;
  } finally {
    clearTimeout(timer);
  }
}

const query: Handler = async (services, { request, response }) => {
  const format = acceptedFormat(request, Object.keys(MEDIA_TYPES) as ExportFormat[]);
  const body = await services.bodies.json({ request, response });
  requireOptions("/query", { ...body, sql: body.sql }, QUERY_RULES);
  const [sql, params, start] = [body.sql as string, (body.params ?? []) as unknown[], performance.now()];
  await stream(services, response, { call: "query", sql, params, format });
  services.history.add(sql, performance.now() - start);
  return undefined;
};

const analysis: Handler = async (services, { request, response }, name) => {
  const format = acceptedFormat(request, ["json", "csv"]);
  return stream(services, response, {
    call: name as AnalysisName,
    options: await services.bodies.json({ request, response }),
    format,
  });
};

const info: Handler = (services, { response }) => stream(services, response, { call: "info", format: "json" });

const history: Handler = async (services) => ({
  status: 200,
  headers: { "content-type": "application/x-ndjson" },
  body: historyLines(await services.history.read()),
});

/** A client that leaves does not stop its post: it cannot know how far that got, and sends it again with its key. */
const postRows: Handler = async ({ pool, bodies, allowWrites }, { request, response }, cube) => {
  if (!allowWrites) throw new HttpError(403, "READ_ONLY", "This server only reads. Start it with --allow-writes.");
  const bytes = new Uint8Array(await bodies.bytes({ request, response }, MAX_POSTED_BYTES));
  const format = POSTED_FORMATS.get(mediaTypeOf(request.headers["content-type"]));
  const key = request.headers["idempotency-key"] as string | undefined;
  return jsonReply(await pool.writer().call("post", transferring({ bytes, cube, format, key }, [bytes.buffer])));
};

export const ROUTES: [method: string, path: RegExp, handler: Handler][] = [
  ["POST", /^\/query$/, query],
  ["POST", /^\/(retention|rolling|funnel|members)$/, analysis],
  ["POST", /^\/cubes\/([^/]+)\/rows$/, postRows],
  ["GET", /^\/info$/, info],
  ["GET", /^\/history$/, history],
];
