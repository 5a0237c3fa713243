// A page of text is its rows' codes and its different values. docs/format/segment.md has the byte tables.
import { Dictionary } from "../../dictionary/dictionary.ts";
import { sortKeys } from "../../dictionary/keys/sort.ts";
import { taskBytes } from "../../kernel/arena.ts";
import { cubeModule } from "../../kernel/generated/cube.ts";
import type { Utf8Column } from "../../kernel/utf8-column.ts";
import { CellScope } from "../cells/cell-scope.ts";

/** The length of the codes, and for values that are stored by position their count and their length. */
const HEADER_BYTES = 12;
/** Values are stored by position only if that takes at most this share of their length. A trie does better on others. */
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

/** The values by position, if they look like ids: all but unique, and of few different characters. */
function byPosition(scope: CellScope, { rows, text, offsets, count, length }: PageText): Uint8Array | undefined {
  if (2 * count < rows || length > MOST_MEAN_LENGTH * count) return undefined;
  const most = Math.floor(length * BY_POSITION_SHARE);
  const [scratch, out] = [scope.allocate(4 * count), scope.allocate(most + 5 * count + 256)];
  const end = scope.wasm.encodeCharacters(text, offsets, count, scratch, out, out + most) >>> 0;
  return end ? scope.kernel.u8(out, end - out).slice() : undefined;
}

/** `encodeCodes` gives the stream of the codes at an address. */
export function encodeTextPage(
  scope: CellScope,
  page: PageText,
  encodeCodes: (codes: number) => Uint8Array,
): Uint8Array {
  const { kernel } = scope;
  const { rows, count, length } = page;
  let { codes } = page;
  let values = byPosition(scope, page);
  const header = values ? [count, length] : [0, 0];
  if (!values) {
    const { keys, ranks } = sortKeys({
      bytes: kernel.u8(page.text, length),
      offsets: kernel.u32(page.offsets, count + 1),
    });
    values = Dictionary.from(keys).toBytes();
    const sorted = new Uint32Array(count + 1);
    for (let i = 0; i < count; i++) sorted[i + 1] = ranks[i] + 1;
    codes = scope.lookUp({ pointer: codes, width: 4 }, rows, sorted).pointer;
  }
  const stream = encodeCodes(codes);
  const bytes = taskBytes(HEADER_BYTES + stream.length + values.length);
  bytes.set(new Uint8Array(Uint32Array.of(stream.length, ...header).buffer));
  bytes.set(stream, HEADER_BYTES);
  bytes.set(values, HEADER_BYTES + stream.length);
  return bytes;
}

function decodeByPosition(bytes: Uint8Array, count: number, length: number): Utf8Column {
  return new CellScope(cubeModule.recent).briefly((scope) => {
    const [offsets, text] = [scope.allocate(4 * (count + 1)), scope.allocate(length)];
    scope.wasm.decodeCharacters(scope.put(bytes), count, scope.allocate(4 * count), offsets, text);
    return { bytes: scope.kernel.u8(text, length).slice(), offsets: scope.kernel.u32(offsets, count + 1).slice() };
  });
}

/** A stored page of text. */
export class TextPage {
  /** The stream of its rows' codes. */
  readonly codes: Uint8Array;
  readonly #values: Uint8Array;
  readonly #count: number;
  readonly #length: number;
  #dictionary: Dictionary<"text"> | undefined;

  constructor(page: Uint8Array) {
    const view = new DataView(page.buffer, page.byteOffset);
    const end = HEADER_BYTES + view.getUint32(0, true);
    this.codes = page.subarray(HEADER_BYTES, end);
    this.#values = page.subarray(end);
    this.#count = view.getUint32(4, true);
    this.#length = view.getUint32(8, true);
  }

  /** Its values as a dictionary, which can give some without the others. Absent if they are stored by position. */
  get dictionary(): Dictionary<"text"> | undefined {
    if (!this.#count) this.#dictionary ??= Dictionary.fromBytes<"text">(this.#values);
    return this.#dictionary;
  }

  values(): Utf8Column {
    return this.dictionary?.decodePacked() ?? decodeByPosition(this.#values, this.#count, this.#length);
  }
}
