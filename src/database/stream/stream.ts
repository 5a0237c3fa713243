// Adds the rows of a source that need not end to a cube, in a commit every second.
import { validateModel } from "../../cube/model/validate.ts";
import { TriecubeError } from "../../errors.ts";
import { readOnlyError } from "../../store/file-errors.ts";
import type { DatabaseContext } from "../state/cube-state.ts";
import { Compactor } from "./commit/compactor.ts";
import { RecordWriter } from "./commit/record-writer.ts";
import { followLog } from "./log/follow-log.ts";
import { isMessageLog, type MessageLog } from "./log/message-log.ts";
import { checkStreamOptions, type StreamOptions, type StreamReport, type StreamSource } from "./options.ts";
import { type Pace, pump } from "./pump.ts";
import { PipeInbox } from "./records/pipe-inbox.ts";

const DEFAULT_EVERY_MS = 1000;
/** A batch's text is held beside its columns, the next batch's text, and a merge. */
const BATCH_SHARE = 1 / 16;
/** Larger batches are no quicker for each row, and delay their first rows. */
const MOST_BATCH_BYTES = 2 ** 27;
const PIPE_NAME = "the input";

/** Safari's streams are not iterable. */
async function* readStream(stream: ReadableStream): AsyncGenerator<unknown> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

/** A stream of text, unlike an iterable of strings, cuts its lines anywhere. */
async function* textAsBytes(items: AsyncIterable<unknown>): AsyncGenerator<unknown> {
  for await (const item of items) yield typeof item === "string" ? new TextEncoder().encode(item) : item;
}

function itemsOf(source: Exclude<StreamSource, MessageLog>): AsyncIterable<unknown> | Iterable<unknown> {
  if (source instanceof ReadableStream) return textAsBytes(readStream(source));
  if (source instanceof Uint8Array) return [source];
  if (typeof source === "object" && source !== null) {
    if (Symbol.asyncIterator in source)
      return (source as { readableEncoding?: string }).readableEncoding ? textAsBytes(source) : source;
    if (Symbol.iterator in source) return source;
  }
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    'stream takes an async iterable of rows or bytes, or kafkaSource("kafka://host:port/topic") from triecube/node.',
  );
}

export async function stream(
  database: DatabaseContext,
  source: StreamSource,
  given: StreamOptions,
): Promise<StreamReport> {
  checkStreamOptions(given);
  if (given.model !== undefined) validateModel(given.model);
  const { snapshots } = database;
  if (snapshots.store.readOnly) throw readOnlyError(snapshots.store.location);
  const log = isMessageLog(source) ? source : undefined;
  const options = {
    ...given,
    onBadRows: given.onBadRows ?? log?.saveBadRows,
  };
  const { every = DEFAULT_EVERY_MS, memory = database.memory, signal } = options;
  const context = { ...database, memory };
  const pace: Pace = { every, capacity: Math.min(memory * BATCH_SHARE, MOST_BATCH_BYTES), signal };
  const compactor = new Compactor(context, (error) =>
    options.onNotice?.(`The rows are committed, but merging segments failed: ${error.message}`),
  );
  const writer = new RecordWriter(context, log?.name ?? PIPE_NAME, options, compactor);
  // A store that cannot take the rows must say so before any is taken from the source.
  writer.appender.cubeIn(await snapshots.newest());
  try {
    if (log) await followLog(context, log, writer, pace, options);
    else {
      const inbox = new PipeInbox(PIPE_NAME, options);
      await pump(itemsOf(source as Exclude<StreamSource, MessageLog>), inbox, pace, (end) =>
        writer.write(inbox.take(end)),
      );
    }
  } finally {
    await compactor.finish();
  }
  return { ...writer.report, version: (await snapshots.newest()).version };
}
