// Finds the optional addon that decodes Parquet, and streams its arrays.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { ArrowArray, DecodedRows, ParquetDecoder } from "../../src/input/source/arrow-shapes.ts";

/** These mirror bindings/native/src/lib.rs. */
interface Span {
  start: number;
  end: number;
}

interface Buffers {
  length: number;
  width: number;
  values?: Span;
  offsets?: Span;
  validity?: Span;
}

interface Reader {
  decode(): Promise<number | null>;
  take(memory: Uint8Array): { array: Buffers; isIndexed: boolean; dictionary?: Buffers }[];
}

interface Addon {
  ParquetReader: new (path: string, start: number, end: number, leaves: number[], batchRows: number) => Reader;
}

/** Each batch costs a trip to another thread, and much larger ones would leave the processor's cache. */
const BATCH_ROWS = 32_768;

let addon: Addon | null | undefined;

/** An installed package comes first, then a build in this checkout. */
function loadAddon(): Addon | null {
  const places = [
    (load: NodeJS.Require) => load("triecube-native"),
    (load: NodeJS.Require) => load(join(dirname(load.resolve("triecube/package.json")), "bindings/native")),
  ];
  for (const place of places) {
    try {
      return place(createRequire(import.meta.url));
    } catch {}
  }
  return null;
}

function toArray(
  { length, width, values, offsets, validity }: Buffers,
  bytesAt: (span: Span) => Uint8Array,
): ArrowArray {
  const offsetBytes = offsets && bytesAt(offsets);
  return {
    length,
    width,
    values: values ? bytesAt(values) : new Uint8Array(),
    offsets: offsetBytes && new Int32Array(offsetBytes.buffer, offsetBytes.byteOffset, length + 1),
    validity: validity && bytesAt(validity),
    firstBit: 0,
  };
}

async function* decodeWith(reader: Reader, check: () => void): AsyncGenerator<DecodedRows> {
  const dictionaries: ArrowArray[] = [];
  let memory = new Uint8Array();
  const decode = () => reader.decode().finally(check);
  for (let size = await decode(); size !== null; ) {
    if (size > memory.length) memory = new Uint8Array(Math.ceil(size * 1.5));
    const arrays = reader.take(memory).map(({ array, isIndexed, dictionary }, index) => {
      if (dictionary) dictionaries[index] = toArray(dictionary, ({ start, end }) => memory.slice(start, end));
      const view = toArray(array, ({ start, end }) => memory.subarray(start, end));
      return isIndexed ? { ...view, dictionary: dictionaries[index] } : view;
    });
    // The next batch is decoded on another thread while this one is read. A reader that stops early never awaits it.
    const next = decode();
    next.catch(() => {});
    yield { rows: arrays[0].length, arrays };
    size = await next;
  }
}

/**
 * Gives `undefined` if there is no addon for this platform, or TRIECUBE_NATIVE is 0. The addon opens the path itself,
 * so `check` is called after each of its reads, and throws if the file has changed.
 */
export function nativeDecoder(path: string, check: () => void): ParquetDecoder | undefined {
  if (addon === undefined) addon = loadAddon();
  if (!addon || process.env.TRIECUBE_NATIVE === "0") return undefined;
  const { ParquetReader } = addon;
  return (start, end, leaves) => decodeWith(new ParquetReader(path, start, end, leaves, BATCH_ROWS), check);
}
