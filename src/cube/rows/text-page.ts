// A page of text is its rows' codes and its different values. docs/format/segment.md has the byte tables.
import { type IdRange, idRange, prefixBounds } from "../../dictionary/keys/ranges.ts";
import { sortKeys } from "../../dictionary/keys/sort.ts";
import { ResidentTries } from "../../dictionary/trie/resident-tries.ts";
import { TrieWriter } from "../../dictionary/trie/trie.ts";
import { taskBytes } from "../../kernel/arena.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import { dictionaryModule } from "../../kernel/generated/dictionary.ts";
import { ColumnBuffer, type Utf8Column } from "../../kernel/utf8-column.ts";
import { CellScope } from "../cells/cell-scope.ts";

/** The length of the codes, the values' count and length, and whether they are stored by position. */
const HEADER_BYTES = 16;
/** Values are stored by position only if that takes at most this share of their length. Tries do better on others. */
const BY_POSITION_SHARE = 0.56;
/** Longer values than this, on average, are rarely ids. */
const MOST_MEAN_LENGTH = 80;

/** A page's values in kernel memory, and its rows' 32-bit codes among them. */
export interface PageText {
  codes: number;
  rows: number;
  text: number;
  offsets: number;
  count: number;
  length: number;
}

const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);

/** A view of the values by position, if they look like ids: all but unique, and of few different characters. */
function byPosition(scope: CellScope, { rows, text, offsets, count, length }: PageText): Uint8Array | undefined {
  if (2 * count < rows || length > MOST_MEAN_LENGTH * count) return undefined;
  const most = Math.floor(length * BY_POSITION_SHARE);
  const [scratch, out] = [scope.allocate(8 * count + 64), scope.allocate(most + 5 * count + 256)];
  const end = scope.wasm.encodeCharacters(text, offsets, count, scratch, out, out + most) >>> 0;
  return end ? scope.kernel.u8(out, end - out) : undefined;
}

/** The values as tries, each after its length, and the rows' codes in that order. */
function asTries(scope: CellScope, { codes, rows, text, offsets, count, length }: PageText) {
  const { kernel } = scope;
  const { keys, ranks } = sortKeys({ bytes: kernel.u8(text, length), offsets: kernel.u32(offsets, count + 1) });
  const parts: Uint8Array[] = [];
  const writer = new TrieWriter((trie) => parts.push(words(trie.length), trie.slice()));
  writer.add(keys);
  writer.finish();
  const sorted = new Uint32Array(count + 1);
  for (let i = 0; i < count; i++) sorted[i + 1] = ranks[i] + 1;
  return {
    parts,
    count: keys.offsets.length - 1,
    codes: scope.lookUp({ pointer: codes, width: 4 }, rows, sorted).pointer,
  };
}

/** `encodeCodes` gives the stream of the codes at an address, and must not allocate. */
export function encodeTextPage(
  scope: CellScope,
  page: PageText,
  encodeCodes: (codes: number) => Uint8Array,
): Uint8Array {
  const characters = byPosition(scope, page);
  const { parts, count, codes } = characters ? { ...page, parts: [characters] } : asTries(scope, page);
  const stream = encodeCodes(codes);
  const all = [words(stream.length, count, page.length, Number(characters !== undefined)), stream, ...parts];
  const bytes = taskBytes(all.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const part of all) {
    bytes.set(part, end);
    end += part.length;
  }
  return bytes;
}

/** Copies values into the kernel, with offsets that start at 0. */
export function writeText(scope: CellScope, { bytes, offsets }: Utf8Column, offsetsAt: number, textAt: number): void {
  scope.kernel.write(offsetsAt, offsets);
  scope.wasm.shift(offsetsAt, offsets.length, 0, -offsets[0]);
  scope.kernel.write(textAt, bytes.subarray(offsets[0], offsets[offsets.length - 1]));
}

/** A stored page of text. */
export class TextPage {
  /** The stream of its rows' codes. */
  readonly codes: Uint8Array;
  /** Whether its values are tries, which can be searched, and can give some values without the others. */
  readonly isSorted: boolean;
  /** How many values it has, and their length together. */
  readonly count: number;
  readonly length: number;
  readonly #values: Uint8Array;

  constructor(page: Uint8Array) {
    const view = new DataView(page.buffer, page.byteOffset);
    const end = HEADER_BYTES + view.getUint32(0, true);
    this.codes = page.subarray(HEADER_BYTES, end);
    this.#values = page.subarray(end);
    this.count = view.getUint32(4, true);
    this.length = view.getUint32(8, true);
    this.isSorted = view.getUint32(12, true) === 0;
  }

  /** A `Dictionary` of a large page would make a kernel of its own, which takes longer than reading the page. */
  #withTries<Result>(read: (tries: ResidentTries) => Result): Result {
    const bytes = this.#values;
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    const tries = new ResidentTries(dictionaryModule.recent);
    try {
      for (let at = 0; at < bytes.length; at += 4 + view.getUint32(at, true)) {
        tries.add(bytes.subarray(at + 4, at + 4 + view.getUint32(at, true)));
      }
      return read(tries);
    } finally {
      tries.release();
    }
  }

  /** For a sorted page, the places of the values that start with `prefix`. */
  prefixRange(prefix: string): IdRange {
    if (this.count === 0) return [0, 0];
    const bounds = prefixBounds(prefix, "text");
    return this.#withTries((tries) =>
      idRange(
        bounds,
        bounds.map(({ key }) => tries.locate(key)),
        tries.count,
      ),
    );
  }

  /** For a sorted page, the values at some places. */
  valuesAt(places: Uint32Array): Utf8Column {
    const target = new ColumnBuffer(places.length);
    if (places.length > 0) this.#withTries((tries) => tries.read(places, places.length, target));
    return target.column;
  }

  /** Writes the values into the kernel: their offsets, which start at 0, and their bytes. */
  decode(scope: CellScope, offsets: number, text: number): void {
    const { count } = this;
    if (this.isSorted) writeText(scope, this.values(), offsets, text);
    else scope.wasm.decodeCharacters(scope.put(this.#values), count, scope.allocate(8 * count + 64), offsets, text);
  }

  values(): Utf8Column {
    const { count, length } = this;
    if (this.isSorted) {
      const target = new ColumnBuffer(count, length);
      if (count > 0) this.#withTries((tries) => tries.read(0, count, target, length + 1));
      return target.column;
    }
    return new CellScope(cubeModule.recent).briefly((scope) => {
      const [offsets, text] = [scope.allocate(4 * (count + 1)), scope.allocate(length)];
      this.decode(scope, offsets, text);
      return { bytes: scope.kernel.u8(text, length).slice(), offsets: scope.kernel.u32(offsets, count + 1).slice() };
    });
  }
}
