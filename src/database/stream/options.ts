import * as v from "valibot";
import { OPTION, requireOptions } from "../../values/options.ts";
import { MODEL_RULES } from "../call-options.ts";
import type { ModelChoice, ModelOptions } from "../load/options.ts";
import type { MessageLog } from "./log/message-log.ts";
import type { FormatOptions } from "./records/record-format.ts";
import type { BadMessage } from "./records/records.ts";

/** Bytes of text that may end anywhere, whole lines as a string, a row as an object, or several rows. */
export type StreamItem = Uint8Array | string | object;

/** What `stream` reads. `kafkaSource` from `triecube/node` makes a `MessageLog`. */
export type StreamSource = AsyncIterable<StreamItem> | Iterable<StreamItem> | ReadableStream<StreamItem> | MessageLog;

/** One commit of a stream. */
export interface StreamCommit {
  version: number;
  /** The rows that it added. */
  rows: number;
  /** The rows that this stream has added, and those that it has left out. */
  totalRows: number;
  badRowCount: number;
  /** Of a topic, about how many messages are still to be read. */
  lag?: number;
}

/** How to stream. */
export interface StreamOptions extends ModelOptions, Pick<FormatOptions, "format"> {
  /** Milliseconds between commits. 1,000 by default. */
  every?: number;
  /** Stops once it has read what a topic held at the start. */
  untilCaughtUp?: boolean;
  /** Where to begin in a topic that the cube has not read before. `"earliest"` by default. */
  from?: "earliest" | "latest";
  /** Goes on with the oldest message that is left, if the topic has deleted some that the cube has not read. */
  skipExpired?: boolean;
  /** The memory budget, in bytes. The database's by default. */
  memory?: number;
  /** Stops the stream, which commits what it has read and resolves. */
  signal?: AbortSignal;
  /** Called before the model is first used. */
  onModel?: (choice: ModelChoice) => void;
  /** Takes the rows that cannot be counted. The commit that passes over them waits for it. */
  onBadRows?: (rows: BadMessage[]) => unknown;
  onCommit?: (commit: StreamCommit) => void;
  /** Told of trouble that the stream outlasts, such as a broker that is down. */
  onNotice?: (message: string) => void;
}

/** What a stream did. */
export interface StreamReport {
  /** `null` if no row came. */
  cube: string | null;
  rows: number;
  commits: number;
  badRowCount: number;
  /** The bad rows, unless `onBadRows` or a file took them. */
  badRows: BadMessage[];
  /** The store's version afterwards. */
  version: number;
}

const { flag, callback } = OPTION;

const RULES = {
  ...MODEL_RULES,
  format: v.optional(v.picklist(["jsonl", "csv"], '"jsonl" or "csv"')),
  every: v.optional(
    v.custom((ms) => typeof ms === "number" && ms >= 0 && ms <= 86_400_000, "milliseconds, up to a day"),
  ),
  untilCaughtUp: flag,
  from: v.optional(v.picklist(["earliest", "latest"], '"earliest" or "latest"')),
  skipExpired: flag,
  memory: OPTION.bytes,
  signal: OPTION.signal,
  onModel: callback,
  onBadRows: callback,
  onCommit: callback,
  onNotice: callback,
};

export function checkStreamOptions(options: unknown): void {
  requireOptions("stream", options, RULES);
}
