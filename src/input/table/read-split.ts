import type { Feed, Part } from "../batch/reading.ts";
import type { ReadRequest, Split, SplitReader } from "../batch/split.ts";
import { openPart, textFeed } from "../formats/detect.ts";
import { storedFile } from "../source/byte-reader.ts";
import type { InputFile } from "../source/inputs.ts";
import { splitReader } from "./read.ts";

/** Reads a split that has a `location` from its reopened file, in any thread or process. */
export function readSplit(split: Split, file: InputFile, request: ReadRequest): SplitReader {
  const { layout } = split;
  if (layout.format === "csv" || layout.format === "json") {
    return splitReader(split, textFeed(storedFile(file), layout), request);
  }
  const feed: Feed = async function* (reading) {
    yield* ((await openPart(file, split.options)) as Part).feed(reading);
  };
  return splitReader(split, feed, request);
}
