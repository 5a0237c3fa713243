import type { BuildHost } from "../../cube/build/schedule/host.ts";
import { folderColumns } from "../../input/batch/column-names.ts";
import { contentChunks, isFile, isStream, type OpenedInput } from "../../input/index.ts";
import { type SharedReads, shareReads } from "../../input/source/shared-reads.ts";
import {
  emptyFingerprint,
  type Fingerprint,
  type FingerprintRequest,
  hashChunks,
  hashFile,
} from "../../input/table/fingerprint.ts";
import { inParallel } from "../../store/in-parallel.ts";
import type { Receipt } from "../state/cube-state.ts";

/** Enough to hide a remote store's latency, while their buffers stay small. */
const FILES_AT_ONCE = 8;

/** An input and its fingerprint. Rows and Arrow tables are no files, and have none. */
export interface TrackedInput {
  input: OpenedInput;
  request: FingerprintRequest;
  fingerprint?: Fingerprint;
  /** What is still unread of a stream. Whoever tracked it must end it. */
  rest?: AsyncGenerator<Uint8Array>;
  /** Lets a Blob be hashed from the reads that its rows take. */
  shared?: SharedReads;
}

/** A stream's fingerprint fills as the stream is read. A file's waits for `readFingerprints`. */
export function track(input: OpenedInput, receipts: readonly Receipt[]): TrackedInput {
  // Stored hashes cover the folders' values with their escapes of non-ASCII bytes as written.
  const path = input.name.replace(/%(?=[89a-f][\da-f])/gi, "%25");
  const request = {
    context: JSON.stringify(folderColumns(path, [])),
    lengths: receipts.map(({ bytes }) => bytes),
  };
  if (!isStream(input)) return { input, request };
  const fingerprint = emptyFingerprint();
  const rest = hashChunks(contentChunks(input), request, fingerprint);
  // A reader may stop at its format's end mark, so it is not given the means to end the stream.
  const chunks = { [Symbol.asyncIterator]: () => ({ next: () => rest.next() }) };
  return { input: { ...input, chunks }, request, fingerprint, rest };
}

/** For a file whose fingerprint is not needed before its rows. Only this thread can read one that has no location. */
export function hashWhileReading(tracked: TrackedInput): TrackedInput {
  if (!isFile(tracked.input) || tracked.input.location) return tracked;
  const shared = shareReads(tracked.input);
  return { ...tracked, input: shared.leader, shared };
}

/** Lets the fingerprints of inputs whose rows have been read come to their end. */
export async function finishReading(inputs: readonly TrackedInput[]): Promise<void> {
  for (const { shared } of inputs) shared?.release();
  for (const { rest } of inputs) while (rest && !(await rest.next()).done);
}

/** Reads the files among the inputs, for their fingerprints alone, until `isStopped` says otherwise. */
export async function readFingerprints(
  inputs: readonly TrackedInput[],
  host: BuildHost | undefined,
  isStopped: () => unknown,
): Promise<void> {
  await inParallel(
    inputs,
    async (tracked) => {
      const { input, request, shared } = tracked;
      if (!isFile(input) || isStopped()) return;
      const { location, size, version } = input;
      tracked.fingerprint = await (host?.hashFile && location
        ? host.hashFile({ location, size, version }, request)
        : hashFile(shared?.follower ?? input, request, isStopped));
      shared?.release();
    },
    host?.hashFile ? inputs.length : FILES_AT_ONCE,
  );
}
