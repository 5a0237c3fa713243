// Finds the optional addon that decodes Parquet, and streams its arrays.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { ArrowArray } from "../../src/input/columnar/arrays.ts";
import type { ParquetDecoder } from "../../src/input/columnar/parquet.ts";

interface Addon {
  ParquetReader: new (
    path: string,
    start: number,
    end: number,
    columns: number[],
    batchRows: number,
  ) => { next(): Promise<{ rows: number; columns: { array: ArrowArray; dictionary?: ArrowArray }[] } | null> };
}

/** Large enough that a dictionary, which comes with every batch, is a small part of it. */
const BATCH_ROWS = 1 << 17;

let addon: Addon | null | undefined;

/** An installed package comes first, then a build in this checkout. */
function loadAddon(): Addon | null {
  const require = createRequire(import.meta.url);
  const places = [
    () => "triecube-native",
    () => join(dirname(require.resolve("triecube/package.json")), "bindings/native"),
  ];
  for (const place of places) {
    try {
      return require(place());
    } catch {}
  }
  return null;
}

/** Gives `undefined` if there is no addon for this platform, or TRIECUBE_NATIVE is 0. */
export function nativeDecoder(path: string): ParquetDecoder | undefined {
  if (addon === undefined) addon = loadAddon();
  if (!addon || process.env.TRIECUBE_NATIVE === "0") return undefined;
  const { ParquetReader } = addon;
  return async function* (start, end, columns, maxRows = BATCH_ROWS) {
    const reader = new ParquetReader(path, start, end, columns, maxRows);
    for (let batch = await reader.next(); batch; ) {
      // The next batch is decoded on another thread while this one is read. A reader that stops early never awaits it.
      const next = reader.next();
      next.catch(() => {});
      yield { rows: batch.rows, arrays: batch.columns.map(({ array, dictionary }) => ({ ...array, dictionary })) };
      batch = await next;
    }
  };
}
