// What a stream needs of a log such as a Kafka topic: numbered messages in partitions, which can be read again.
import type { Offsets } from "../../state/offsets.ts";
import type { BadMessage, RecordChunk } from "../records/records.ts";

/** A run of one partition. */
export interface Fetched {
  /** Each has had a line feed added. There may be none, if the run holds only aborted messages and markers. */
  messages: RecordChunk & { partition: number };
  /** Set if it is known that no message is empty or holds a line feed, which spares a look at each. */
  areLines?: boolean;
  /** The offset after the run. */
  next: number;
  /** The offset after the partition's last committed message. */
  end: number;
}

/** What to read. */
export interface LogRange {
  /** A partition that is absent is read from 0. */
  from: Offsets;
  /** Reads only these partitions, and only below these offsets. Without it, it reads for ever, new partitions too. */
  until?: Offsets;
}

/** A log that has been reached. It outlasts trouble that may pass, such as a broker's restart. */
export interface LogConnection {
  /** What tells this log from any other, and from a later one of the same name. */
  id: string;
  /** For each partition, the offsets of its oldest message and after its last committed one. */
  bounds(): Promise<{ first: Offsets; end: Offsets }>;
  /** Ends with "out of range" if a partition does not have the offset that it is asked for. */
  read(range: LogRange, signal: AbortSignal): AsyncIterable<Fetched | "out of range">;
  /** Is given the bytes of messages that are committed, and may use their memory again. */
  recycle?(bytes: Uint8Array): void;
  close(): Promise<void>;
}

/** A source whose offsets commit with its rows, so that each message counts exactly once. */
export interface MessageLog {
  /** The topic. */
  readonly name: string;
  /** Once `signal` aborts, the connection stops waiting for a log that is out of reach. */
  connect(options: { signal?: AbortSignal; onNotice?: (message: string) => void }): Promise<LogConnection>;
  /** Where bad messages go if the caller takes none. */
  readonly saveBadRows?: (rows: BadMessage[]) => Promise<void>;
}

export const isMessageLog = (source: unknown): source is MessageLog =>
  typeof (source as MessageLog | undefined)?.connect === "function" && !(Symbol.asyncIterator in (source as object));
