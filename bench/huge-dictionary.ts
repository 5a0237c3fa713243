// Builds a dictionary of over 4.5 GiB, saves it, and queries it both ways: all in memory, then paged under a budget.
// Each step is a process of its own, so that its peak memory is its own. It needs 6 GB of memory and of disk.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileStore } from "../bindings/node/file-store.ts";
import { Dictionary, DictionaryBuilder, MISSING, PagedDictionary, type Utf8Column } from "../src/index.ts";
import { decodeStrings } from "../src/kernel/utf8-column.ts";
import { seeded } from "../test/support/random.ts";
import { CACHE, figure, publish, sameAnswer, timeOnce } from "./harness.ts";

const FOLDER = `${CACHE}/huge-dictionary`;
const NAME = "huge";
const KEYS = 52_000_000;
const KEY_BYTES = 128;
const BATCH = 4096;
const PROBES = 100_000;
const BUDGET = 256e6;

/** Key `i` is `i` in 8 letters of 4 bits and then random letters of 6 bits each, so keys ascend and compress little. */
function writeKeys(
  count: number,
  idAt: (index: number) => number,
  bytes = new Uint8Array(count * KEY_BYTES),
): Utf8Column {
  const view = new DataView(bytes.buffer);
  for (let i = 0; i < count; i++) {
    const id = idAt(i);
    const start = i * KEY_BYTES;
    for (let digit = 0; digit < 8; digit++) bytes[start + digit] = 0x41 + ((id >>> (28 - 4 * digit)) & 15);
    const { uint32 } = seeded(id);
    for (let at = 8; at < KEY_BYTES; at += 4) view.setUint32(start + at, (uint32() & 0x3f3f3f3f) + 0x30303030);
  }
  return { bytes, offsets: Uint32Array.from({ length: count + 1 }, (_, i) => i * KEY_BYTES) };
}

async function checkBothWays(dictionary: Dictionary | PagedDictionary): Promise<void> {
  const random = seeded(1);
  const ids = Uint32Array.from({ length: PROBES }, (_, i) => [0, KEYS - 1][i] ?? random.below(KEYS));
  const keys = decodeStrings(writeKeys(PROBES, (i) => ids[i]));
  sameAnswer("size", dictionary.size, KEYS);
  sameAnswer("encode", await dictionary.encode([...keys, `${keys[2]}!`]), Uint32Array.from([...ids, MISSING]));
  sameAnswer("decode", await dictionary.decode(ids), keys);
  for (const [i, id] of ids.subarray(0, 200).entries()) {
    sameAnswer("single calls", [await dictionary.idOf(keys[i]), await dictionary.at(id)], [id, keys[i]]);
  }
}

const store = fileStore(FOLDER);
/** What building took beyond its result. */
let workingBytes: number | undefined;

/** Each gives the dictionary's size in bytes. */
const STEPS: Record<string, () => Promise<number>> = {
  "Build, query and save": async () => {
    const builder = new DictionaryBuilder();
    const bytes = new Uint8Array(BATCH * KEY_BYTES);
    for (let done = 0; done < KEYS; done += BATCH) {
      builder.addAll(writeKeys(Math.min(BATCH, KEYS - done), (i) => done + i, bytes));
    }
    const dictionary = builder.finish();
    workingBytes = peakBytes() - startBytes - dictionary.byteLength;
    await checkBothWays(dictionary);
    await dictionary.save(store, NAME);
    return dictionary.byteLength;
  },
  "Load into memory and query": async () => {
    const dictionary = await Dictionary.load(store, NAME);
    await checkBothWays(dictionary);
    return dictionary.byteLength;
  },
  "Query paged, with a 256 MB budget": async () => {
    const dictionary = await PagedDictionary.open(store, NAME, { memory: BUDGET });
    await checkBothWays(dictionary);
    return dictionary.byteLength;
  },
};

const peakBytes = (): number => process.resourceUsage().maxRSS * 1024;
const startBytes = peakBytes();

if (process.argv[2]) {
  const { ms, result } = await timeOnce(STEPS[process.argv[2]]);
  if (result <= 4.5 * 2 ** 30) throw new Error(`The dictionary has only ${result} bytes.`);
  const working = workingBytes === undefined ? "" : `${figure(workingBytes / 1e6)} (target < 64)`;
  console.log(JSON.stringify([result / 2 ** 30, ms / 1000, peakBytes() / 2 ** 30, working]));
} else {
  rmSync(FOLDER, { recursive: true, force: true });
  const rows = Object.keys(STEPS).map((step) => {
    const output = execFileSync(process.execPath, [process.argv[1], step], { stdio: ["ignore", "pipe", "inherit"] });
    return [step, ...JSON.parse(output.toString())];
  });
  rmSync(FOLDER, { recursive: true });
  publish({
    title: "A dictionary of over 4.5 GiB",
    method:
      `\`npm run bench -- huge-dictionary\`: ${figure(KEYS)} keys of ${KEY_BYTES} bytes, generated as they are added. Each ` +
      `step checks ${figure(PROBES)} random keys in both directions, which touches every trie.`,
    columns: [
      "Step",
      "Dictionary, GiB",
      "Seconds",
      "Peak memory of the process, GiB",
      "Building, MB beyond the result",
    ],
    rows,
  });
}
