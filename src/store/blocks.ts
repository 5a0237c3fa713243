// A block file is an 8-byte header and blocks of bytes. Whoever refers to a block holds its place and checksum, so
// one ranged read fetches and checks it.
import { checksum } from "../kernel/checksum.ts";
import { damagedFile, missingFile } from "./file-errors.ts";
import { newFileName } from "./layout.ts";
import type { Store } from "./store.ts";

export type BlockRef = [offset: number, length: number, checksum: number];

/** "TCBF" and the format version. */
const HEADER = Uint8Array.of(0x54, 0x43, 0x42, 0x46, 1, 0, 0, 0);
/** Blocks start at multiples of this, so that typed arrays can view them in place. */
const ALIGNMENT = 8;
/** Reading this many unwanted bytes costs less than one more request. */
const BRIDGED_GAP = 1 << 14;
const LONGEST_READ = 1 << 26;

/** Collects blocks, then writes them as one new file. */
export class BlockWriter {
  readonly #parts: Uint8Array[] = [HEADER];
  #length = HEADER.length;

  get byteLength(): number {
    return this.#length;
  }

  /** `data` is kept, not copied: it must not change, nor be a view of WASM memory. */
  add(data: ArrayBufferView): BlockRef {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    const padding = (ALIGNMENT - (this.#length % ALIGNMENT)) % ALIGNMENT;
    if (padding) this.#parts.push(new Uint8Array(padding));
    this.#parts.push(bytes);
    this.#length += padding + bytes.length;
    return [this.#length - bytes.length, bytes.length, checksum(bytes)];
  }

  /** Adds a block of JSON in UTF-8. */
  addJson(value: unknown): BlockRef {
    return this.add(new TextEncoder().encode(JSON.stringify(value)));
  }

  /** Writes the file under a new random name in `folder`, and gives its path. */
  async save(store: Store, folder: string): Promise<string> {
    const path = `${folder}/${newFileName()}`;
    // Nobody else draws this name, so a taken path means that a retried request had already arrived.
    await store.create(path, this.#parts);
    return path;
  }
}

/** Reads and checks blocks of one file, neighbours in one request. */
export async function readBlocks(store: Store, path: string, refs: readonly BlockRef[]): Promise<Uint8Array[]> {
  const spans: { offset: number; end: number; members: number[] }[] = [];
  for (const index of refs.map((_, i) => i).sort((a, b) => refs[a][0] - refs[b][0])) {
    const [offset, length] = refs[index];
    const last = spans.at(-1);
    if (last && offset - last.end <= BRIDGED_GAP && offset + length - last.offset <= LONGEST_READ) {
      last.end = Math.max(last.end, offset + length);
      last.members.push(index);
    } else {
      spans.push({ offset, end: offset + length, members: [index] });
    }
  }
  const blocks = new Array<Uint8Array>(refs.length);
  await Promise.all(
    spans.map(async ({ offset, end, members }) => {
      const bytes = end > offset ? await store.read(path, { offset, length: end - offset }) : new Uint8Array();
      if (!bytes) throw missingFile(store, path);
      for (const index of members) {
        const [start, length, expected] = refs[index];
        blocks[index] = bytes.subarray(start - offset, start - offset + length);
        if (blocks[index].length !== length || checksum(blocks[index]) !== expected) {
          throw damagedFile(store, path, `the ${length} bytes at ${start} fail their checksum`);
        }
      }
    }),
  );
  return blocks;
}

/** Reads a block that `addJson` wrote. */
export async function readJsonBlock<Value>(store: Store, path: string, ref: BlockRef): Promise<Value> {
  const [bytes] = await readBlocks(store, path, [ref]);
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** Checks a file's header and the given blocks, holding few of them at a time. */
export async function verifyBlocks(store: Store, path: string, refs: readonly BlockRef[]): Promise<void> {
  let batch: BlockRef[] = [[0, HEADER.length, checksum(HEADER)]];
  for (const ref of refs.toSorted((a, b) => a[0] - b[0])) {
    if (ref[0] + ref[1] - batch[0][0] > LONGEST_READ) {
      await readBlocks(store, path, batch);
      batch = [];
    }
    batch.push(ref);
  }
  await readBlocks(store, path, batch);
}
