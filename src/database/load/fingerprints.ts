import { folderColumns } from "../../input/column-names.ts";
import { contentChunks, isFile, isStream, type OpenedInput } from "../../input/index.ts";
import type { Receipt } from "../cube-state.ts";
import { Fingerprint } from "../receipts.ts";

/** An input and its fingerprint. Rows and Arrow tables are no files, and have none. */
export interface TrackedInput {
  input: OpenedInput;
  fingerprint?: Fingerprint;
  /** What is still unread of a stream. Whoever tracked it must end it. */
  rest?: AsyncGenerator<Uint8Array>;
}

/** A stream's fingerprint fills as the stream is read. A file's waits for `readFingerprints`. */
export function track(input: OpenedInput, receipts: readonly Receipt[]): TrackedInput {
  if (!isFile(input) && !isStream(input)) return { input };
  const fingerprint = new Fingerprint(input.name, JSON.stringify(folderColumns(input.name, [])), receipts);
  if (isFile(input)) return { input, fingerprint };
  const rest = fingerprint.read(contentChunks(input));
  // A reader may stop at its format's end mark, so it is not given the means to end the stream.
  const chunks = { [Symbol.asyncIterator]: () => ({ next: () => rest.next() }) };
  return { input: { ...input, chunks }, fingerprint, rest };
}

/** Completes the fingerprints of streams whose rows have been read. */
export async function finishStreams(inputs: readonly TrackedInput[]): Promise<void> {
  for (const { rest } of inputs) while (rest && !(await rest.next()).done);
}

/** Reads the files among the inputs, for their fingerprints alone, until `isStopped` says otherwise. */
export async function readFingerprints(inputs: readonly TrackedInput[], isStopped: () => unknown): Promise<void> {
  for (const { input, fingerprint } of inputs) {
    if (!fingerprint || !isFile(input)) continue;
    for await (const _ of fingerprint.read(contentChunks(input))) if (isStopped()) return;
  }
}
