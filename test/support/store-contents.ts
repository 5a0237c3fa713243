// Everything that a store's files hold, decoded, to show that a value is in none of them.
import { expect } from "vitest";
import { readLookupTable } from "../../src/cube/build/extract/stored-lookup.ts";
import { readPiece } from "../../src/cube/rows/read-piece.ts";
import { readDimension } from "../../src/cube/segment/dimensions.ts";
import { openSegments } from "../../src/cube/segment/directory.ts";
import { schemaOfSegment } from "../../src/cube/write/rewrite.ts";
import { PagedForest } from "../../src/dictionary/paged/paged-forest.ts";
import { pageCache } from "../../src/global-dictionary/page-cache.ts";
import { decodeStrings } from "../../src/kernel/utf8-column.ts";
import { keptVersionsAmong, versionsAmong } from "../../src/store/layout.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { filesOf } from "../../src/store/used-files.ts";

/** Every listed text of every version, whether or not a row uses it, and the raw bytes of every file. */
export async function storedTexts(store) {
  const files = await store.list("");
  const texts = [];
  const add = ({ values }) => values.offsets && texts.push(...decodeStrings(values));
  const decoded = new Set();
  for (const version of [...versionsAmong(files), ...keptVersionsAmong(files)]) {
    const snapshot = await new Snapshots(store).at(version);
    for (const path of (await filesOf(store, snapshot)).keys()) decoded.add(path);
    for (const { keyType, runs } of snapshot.dictionaries.values()) {
      for (const { keys } of keyType === "text" ? runs : []) {
        for await (const values of new PagedForest(store, keys, pageCache).batches()) add({ values });
      }
    }
    for (const { schema, segments, lookups } of snapshot.cubes.values()) {
      for (const [, lookup] of lookups) (await readLookupTable(store, lookup)).columns.forEach(add);
      for (const segment of await openSegments(store, segments)) {
        for (const { name, type } of segment.dimensions) add(await readDimension(store, segment, name, type));
        if (segment.rowTable) (await readPiece(store, schemaOfSegment(schema, segment), segment)).details.forEach(add);
      }
    }
  }
  // A file that no version names could not be decoded, so there must be none.
  expect(files.map(({ path }) => path).filter((path) => path.endsWith(".tcb") && !decoded.has(path))).toEqual([]);
  for (const { path } of files) texts.push(new TextDecoder("latin1").decode(await store.read(path)));
  return texts.join("\n");
}
