import { TriecubeError } from "../../../../src/errors.ts";
import { transferring } from "../../rpc.ts";

/** About how many bytes of a result cross to the main thread at a time. */
export const RESULT_CHUNK_BYTES = 1 << 18;

export interface ResultChunk {
  bytes: Uint8Array;
  isLast: boolean;
}

/** Turns a running query into chunks. */
export interface ChunkReader<Request, Given extends ResultChunk> {
  read(request: Request): Promise<Given>;
  close(): Promise<unknown> | undefined;
}

/** A chunk as it should cross threads. Cloning a view would copy the whole of its buffer. */
export function portable<Given extends ResultChunk>(chunk: Given): Given {
  const bytes = new Uint8Array(chunk.bytes);
  return transferring({ ...chunk, bytes }, [bytes.buffer]);
}

/** The results that a thread keeps between calls, by number. One is let go when it ends, fails or is closed. */
export class KeptResults<Reader extends ChunkReader<never, ResultChunk>> {
  readonly #kept = new Map<number, { stop: AbortController; reader?: Reader }>();

  /** `start` gets a signal that lasts as long as the result. */
  async open(id: number, signal: AbortSignal, start: (signal: AbortSignal) => Promise<Reader>): Promise<Reader> {
    const entry: { stop: AbortController; reader?: Reader } = { stop: new AbortController() };
    this.#kept.set(id, entry);
    entry.reader = await this.#closingOnFailure(id, signal, () => start(entry.stop.signal));
    if (entry.stop.signal.aborted) await entry.reader.close();
    return entry.reader;
  }

  async read<Given extends ResultChunk>(
    id: number,
    signal: AbortSignal,
    read: (reader: Reader) => Promise<Given>,
  ): Promise<Given> {
    const reader = this.#kept.get(id)?.reader;
    if (!reader) throw new TriecubeError("ABORTED", "The query was stopped. Ask it again.");
    const chunk = await this.#closingOnFailure(id, signal, () => read(reader));
    if (chunk.isLast) this.#kept.delete(id);
    return portable(chunk);
  }

  close(id: number): void {
    const entry = this.#kept.get(id);
    this.#kept.delete(id);
    entry?.stop.abort();
    entry?.reader?.close()?.catch(() => {});
  }

  async #closingOnFailure<Result>(id: number, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    signal.addEventListener("abort", () => this.close(id));
    try {
      return await work();
    } catch (error) {
      this.close(id);
      throw error;
    }
  }
}
