import type { RowFeed } from "../batch/reading.ts";
import type { ReadRequest, Split, SplitReader } from "../batch/split.ts";
import { listEntries, openEntry, openParts, textFeed } from "../formats/detect.ts";
import { storedFile } from "../source/byte-reader.ts";
import type { InputFile } from "../source/inputs.ts";
import type { ZipEntry } from "../source/zip.ts";
import { splitReader } from "./read.ts";

/** The last archive's listing, as each of its files is a split of its own. */
let listed: { key: string; entries: ZipEntry[] } | undefined;

async function entriesOf({ location, size, version }: Split, file: InputFile): Promise<ZipEntry[]> {
  const key = JSON.stringify([location, size, version]);
  if (listed?.key === key && version !== undefined) return listed.entries;
  const entries = await listEntries(file);
  listed = { key, entries };
  return entries;
}

/** Reads a split that has a `location` from its reopened file, in any thread or process. */
export function readSplit(split: Split, file: InputFile, request: ReadRequest): SplitReader {
  const { layout, options } = split;
  const feed: RowFeed = async function* (reading) {
    const entry = split.entry === undefined ? undefined : (await entriesOf(split, file))[split.entry];
    if (layout.format === "csv" || layout.format === "json") {
      return yield* textFeed(entry ?? storedFile(file), layout)(reading);
    }
    const [part] = await (entry ? openEntry(entry, options) : openParts(file, options));
    yield* part.feed(reading);
  };
  return splitReader(split, feed, request);
}
