// A load's samples are the blocks of one file. docs/format/cube-state.md gives their layout.
import type { RowSample } from "../../../cube/build/extract/row-sample.ts";
import { concatNumbers } from "../../../cube/columns/loops.ts";
import { BlockWriter, readBlocks } from "../../../store/blocks.ts";
import { DATA_FOLDER } from "../../../store/layout.ts";
import type { Store } from "../../../store/store.ts";
import type { Receipt, StoredSample } from "../../state/cube-state.ts";

const NO_DAY = -(2 ** 31);

function encode({ ceiling, start, days }: RowSample): Uint32Array {
  const runs = [...days].flatMap(([day, hashes]) => [Uint32Array.of(day ?? NO_DAY, hashes.length), hashes]);
  return concatNumbers([Uint32Array.of(ceiling, start), ...runs]);
}

/** Stores the files' samples, and gives the receipts that refer to them. */
export async function writeReceipts(
  store: Store,
  files: readonly { receipt: Receipt; sample?: RowSample }[],
): Promise<Receipt[]> {
  const writer = new BlockWriter();
  const blocks = files.map(({ sample }) => sample && writer.add(encode(sample)));
  const file = blocks.some(Boolean) ? await writer.save(store, DATA_FOLDER) : "";
  return files.map(({ receipt }, i) => (blocks[i] ? { ...receipt, sample: { file, block: blocks[i] } } : receipt));
}

/** Reads the part of a sample that is of the days that `isHeld`. */
export async function readSample(
  store: Store,
  { file, block }: StoredSample,
  isHeld: (day: number | null) => boolean,
): Promise<RowSample> {
  const [bytes] = await readBlocks(store, file, [block]);
  const words = new Uint32Array(new Uint8Array(bytes).buffer);
  const sample: RowSample = { ceiling: words[0], start: words[1], days: new Map() };
  for (let at = 2; at < words.length; at += 2 + words[at + 1]) {
    const day = (words[at] | 0) === NO_DAY ? null : words[at] | 0;
    if (isHeld(day)) sample.days.set(day, words.subarray(at + 2, at + 2 + words[at + 1]));
    else if (at === 2) sample.start = 0;
  }
  return sample;
}
