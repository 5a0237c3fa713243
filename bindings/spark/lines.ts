// Tasks and outcomes as lines of text, which the Python driver passes on without reading them.
import { deserialize, serialize } from "node:v8";
import type { FileAddress } from "../../src/input/index.ts";
import type { FingerprintRequest } from "../../src/input/table/fingerprint.ts";
import type { StoreAddress } from "../../src/store/store.ts";
import type { Outcome } from "../node/outcome.ts";
import type { RemoteTask } from "../node/remote-task.ts";

/** A task of a build, or the hashing of one of its files. */
export type SparkTask = (RemoteTask & { store: StoreAddress }) | { file: FileAddress; request: FingerprintRequest };

export interface SparkReply {
  outcome: Outcome;
  /** The input that the task read. */
  rows: number;
  bytes: number;
}

export const toLine = (message: SparkTask | SparkReply): string => serialize(message).toString("base64");

export const fromLine = <Message extends SparkTask | SparkReply>(line: string): Message =>
  deserialize(Buffer.from(line, "base64"));
