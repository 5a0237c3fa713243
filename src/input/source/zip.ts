// Lists the files of a ZIP archive, and unpacks each as it is read.
import { type FileEntry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { TriecubeError } from "../../errors.ts";
import type { StoredBytes } from "./byte-reader.ts";
import { limitExpansion, streamItems, unpackingError } from "./decompress.ts";
import type { Chunks, InputFile } from "./inputs.ts";

/** A file in an archive. */
export interface ZipEntry extends StoredBytes {
  /** Inside the archive. */
  path: string;
  size: number;
  storedSize: number;
}

const MAX_ENTRIES = 100_000;

class FileReader extends Reader<InputFile> {
  readonly #file: InputFile;

  constructor(file: InputFile) {
    super(file);
    this.#file = file;
    this.size = file.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    return new Uint8Array(await this.#file.read({ offset, length }));
  }
}

/** The library checks an entry's checksum, and stops one that outgrows its stated size. */
async function* entryChunks(name: string, entry: FileEntry): Chunks {
  if (entry.encrypted) throw new TriecubeError("UNSUPPORTED", `${name} has a password. Unpack the archive first.`);
  let fail: (reason: unknown) => void = () => {};
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start(controller) {
      fail = (reason) => controller.error(reason);
    },
  });
  const written = entry.getData(writable, { checkSignature: true, useWebWorkers: false });
  written.catch(fail);
  try {
    yield* streamItems(readable);
    await written;
  } catch (cause) {
    throw unpackingError(name, cause);
  }
}

/** An archive's files, by name. */
export async function listZip(file: InputFile): Promise<ZipEntry[]> {
  const entries: ZipEntry[] = [];
  let expanded = 0;
  try {
    for await (const entry of new ZipReader(new FileReader(file)).getEntriesGenerator()) {
      if (entry.directory) continue;
      const { filename: path, uncompressedSize: size, compressedSize: storedSize } = entry;
      const name = `${file.name}/${path}`;
      expanded += size;
      limitExpansion(file.name, file.size, expanded);
      if (entries.length === MAX_ENTRIES) {
        throw new TriecubeError("LIMIT", `${file.name} has more than the limit of 100,000 files. Unpack it first.`);
      }
      // A packed file inside expands again, and that counts towards the archive's limit too.
      let counted = size;
      const onExpanded = (bytes: number): void => {
        expanded += Math.max(0, bytes - counted);
        counted = Math.max(counted, bytes);
        limitExpansion(file.name, file.size, expanded);
      };
      entries.push({
        name,
        path,
        size,
        storedSize,
        gunzip: file.gunzip,
        onExpanded,
        chunks: () => entryChunks(name, entry),
      });
    }
  } catch (cause) {
    throw unpackingError(file.name, cause);
  }
  return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
}
