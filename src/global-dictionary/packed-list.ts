// A stored list of numbers below its own length, each in the fewest bits. Its files hold pages, then an index of them.
import { groupRanks } from "../dictionary/keys/sort.ts";
import { blockKey } from "../dictionary/paged/trie-cache.ts";
import { MISSING } from "../dictionary/trie/trie.ts";
import { type BlockRef, BlockWriter, readBlocks } from "../store/blocks.ts";
import { DATA_FOLDER } from "../store/layout.ts";
import type { ListPart } from "../store/manifest.ts";
import type { Store } from "../store/store.ts";
import { changed, gatherEntries, idsFrom, idsKernel, startsOf } from "./id-lists.ts";
import { RUN_LIMITS } from "./limits.ts";
import { pageCache } from "./page-cache.ts";

/** An index entry is a page's block and its count of numbers, as four u32. */
const ENTRY_WORDS = 4;
/** Pages are read this many at a time, neighbours in one request. */
const PAGES_AT_ONCE = 64;
const FEW_POSITIONS = 16;

const bitsFor = (length: number): number => 32 - Math.clz32(Math.max(length - 1, 1));

/** The numbers at some positions of a page. For a few, only the bytes around them are copied to the kernel. */
function unpack(page: Uint8Array, bits: number, positions: Uint32Array): Uint32Array {
  return changed(positions, (exports, list, scope) => {
    if (positions.length > FEW_POSITIONS) return exports.gatherBits(list, positions.length, bits, scope.put(page));
    for (const [i, position] of positions.entries()) {
      // Eight numbers take `bits` whole bytes. The kernel is told where their page would start.
      const start = (position >>> 3) * bits;
      exports.gatherBits(list + 4 * i, 1, bits, scope.put(page.subarray(start, start + bits)) - start);
    }
  });
}

/** Writes a packed list in flat memory. Await each call before the next. */
export class PackedListWriter {
  readonly #store: Store;
  readonly #bits: number;
  readonly #parts: ListPart[] = [];
  readonly #page = new Uint32Array(RUN_LIMITS.pageNumbers);
  #inPage = 0;
  #inFile = 0;
  #blocks = new BlockWriter();
  #index: number[] = [];

  constructor(store: Store, length: number) {
    this.#store = store;
    this.#bits = bitsFor(length);
  }

  async add(numbers: Uint32Array): Promise<void> {
    for (let done = 0; done < numbers.length; ) {
      const piece = numbers.subarray(done, done + this.#page.length - this.#inPage);
      this.#page.set(piece, this.#inPage);
      this.#inPage += piece.length;
      done += piece.length;
      if (this.#inPage === this.#page.length) this.#sealPage();
      if (this.#inFile >= RUN_LIMITS.fileNumbers) await this.#saveFile();
    }
  }

  async finish(): Promise<ListPart[]> {
    if (this.#inPage > 0) this.#sealPage();
    if (this.#inFile > 0) await this.#saveFile();
    return this.#parts;
  }

  #sealPage(): void {
    const count = this.#inPage;
    const kernel = idsKernel(count);
    const packed = kernel.scoped((scope) => {
      const length = Math.ceil((count * this.#bits) / 8);
      const target = scope.allocate(length);
      kernel.exports.packBits(scope.put(this.#page.subarray(0, count)), count, this.#bits, target);
      return kernel.u8(target, length).slice();
    });
    this.#index.push(...this.#blocks.add(packed), count);
    this.#inFile += count;
    this.#inPage = 0;
  }

  async #saveFile(): Promise<void> {
    const index = this.#blocks.add(Uint32Array.from(this.#index));
    const path = await this.#blocks.save(this.#store, DATA_FOLDER);
    this.#parts.push({ path, index, count: this.#inFile, bytes: this.#blocks.byteLength });
    this.#blocks = new BlockWriter();
    this.#index = [];
    this.#inFile = 0;
  }
}

/** Reads a packed list, a page at a time. */
export class PackedList {
  readonly #store: Store;
  readonly #parts: readonly ListPart[];
  readonly #length: number;

  constructor(store: Store, parts: readonly ListPart[]) {
    this.#store = store;
    this.#parts = parts;
    this.#length = parts.reduce((sum, part) => sum + part.count, 0);
  }

  /** The numbers at `positions`, which may come in any order and repeat. A position that is `MISSING` stays so. */
  async at(positions: Uint32Array): Promise<Uint32Array> {
    // The group after the last file takes the missing positions.
    const { groups, indexes } = groupRanks(positions, startsOf([...this.#parts.map((part) => part.count), 0]));
    const numbers = new Uint32Array(positions.length).fill(MISSING);
    let done = 0;
    for (const [i, part] of this.#parts.entries()) {
      if (groups[i].length > 0) numbers.set(await this.#inFile(part, groups[i], true), done);
      done += groups[i].length;
    }
    return gatherEntries(numbers, [indexes]);
  }

  /** All the numbers in order. Their pages are not kept. */
  async *batches(size = RUN_LIMITS.scanNumbers): AsyncGenerator<Uint32Array> {
    for (const part of this.#parts) {
      for (let start = 0; start < part.count; start += size) {
        yield this.#inFile(part, idsFrom(start, Math.min(size, part.count - start)), false);
      }
    }
  }

  async #inFile({ path, index }: ListPart, positions: Uint32Array, mayKeep: boolean) {
    const keyOf = (block: BlockRef): string => blockKey(path, block);
    const indexBytes = await pageCache.get(keyOf(index), async () => (await readBlocks(this.#store, path, [index]))[0]);
    const words = new Uint32Array(indexBytes.slice().buffer);
    const entries = Array.from({ length: words.length / ENTRY_WORDS }, (_, i) => words.subarray(i * ENTRY_WORDS));
    const { groups, indexes } = groupRanks(positions, startsOf(entries.map((entry) => entry[3])));
    const wanted = entries.flatMap(([offset, length, checksum], i) =>
      groups[i].length > 0 ? [{ block: [offset, length, checksum] as BlockRef, group: groups[i] }] : [],
    );
    const numbers = new Uint32Array(positions.length);
    for (let first = 0, done = 0; first < wanted.length; first += PAGES_AT_ONCE) {
      const pages = wanted.slice(first, first + PAGES_AT_ONCE);
      const cached = pages.map(({ block }) => pageCache.peek(keyOf(block)));
      const read = await readBlocks(
        this.#store,
        path,
        pages.flatMap(({ block }, i) => (cached[i] ? [] : [block])),
      );
      for (const [i, { block, group }] of pages.entries()) {
        const page = cached[i] ?? (read.shift() as Uint8Array);
        if (mayKeep) pageCache.keep(keyOf(block), page);
        numbers.set(unpack(page, bitsFor(this.#length), group), done);
        done += group.length;
      }
    }
    return gatherEntries(numbers, [indexes]);
  }
}
