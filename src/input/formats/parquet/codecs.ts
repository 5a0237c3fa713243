// Unpacks Parquet's pages.
import type { CompressionCodec, Compressors } from "hyparquet";
import { parquetModule } from "../../../kernel/generated/parquet.ts";
import type { GroupMemory } from "./group-memory.ts";

function unsnappy(memory: GroupMemory, stored: Uint8Array, size: number): Uint8Array {
  const kernel = parquetModule.shared;
  return kernel.scoped((scope) => {
    const [from, to] = [scope.put(stored), scope.allocate(size)];
    if (!kernel.exports.unsnappy(from, from + stored.length, to, size)) throw new Error("a page is no valid Snappy");
    return memory.copyPage(kernel.u8(to, size));
  });
}

/** What unpacks pages of one codec, loaded on first use. A page is valid until the next. */
export async function loadCodec(codec: CompressionCodec, memory: GroupMemory): Promise<Compressors> {
  if (codec === "SNAPPY" || codec === "UNCOMPRESSED")
    return { SNAPPY: (stored, size) => unsnappy(memory, stored, size) };
  if (codec === "ZSTD") {
    const decoder = new (await import("zstddec/stream")).ZSTDDecoder();
    await decoder.init();
    return { ZSTD: (stored, size) => (size ? decoder.decode(stored, size) : new Uint8Array()) };
  }
  const { compressors, decompressLz4Raw } = await import("hyparquet-compressors");
  // It fails on the empty page that a column of NULLs has as its dictionary.
  return { ...compressors, LZ4_RAW: (stored, size) => (size ? decompressLz4Raw(stored, size) : new Uint8Array()) };
}
