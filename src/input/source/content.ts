import { chunkReader, decodedChunks, readStart, reusedChunks } from "./byte-reader.ts";
import { compressionOf } from "./decompress.ts";
import { type Chunks, type InputFile, type InputStream, isFile } from "./inputs.ts";
import { Rewindable } from "./rewindable.ts";

/** An input's bytes, unpacked if they are gzip or Zstandard. A chunk is valid until the next, and a stream is consumed. */
export async function* contentChunks(input: InputFile | InputStream): Chunks {
  const chunks = new Rewindable(isFile(input) ? reusedChunks(input) : input.chunks, (chunk) => new Uint8Array(chunk));
  const compression = compressionOf(await readStart(chunkReader(chunks.peek()), 4));
  yield* compression ? decodedChunks({ ...input, chunks: () => chunks.consume() }, { compression }) : chunks.consume();
}
