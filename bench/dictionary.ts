// Dictionary beside marisa-trie, Map and Kylin's TrieDictionaryForest.
import { readFileSync, writeFileSync } from "node:fs";
import Benchmark from "benchmark";
import { Dictionary, MISSING } from "../src/index.ts";
import { decodeStrings } from "../src/kernel/utf8-column.ts";
import { seeded } from "../test/support/random.ts";
import { readData } from "../test/support/shared-data.ts";
import {
  type Figures,
  KYLIN_VERSION,
  marisaVersion,
  measureKylin,
  measureMarisa,
  preparePeers,
  SHUFFLED_FILE,
  SORTED_FILE,
} from "./dictionary/peers.ts";
import { median, publish, sameAnswer, timeOnce, verdict, versionOf } from "./harness.ts";
import { uuidColumn } from "./keys/uuids.ts";

/** Single calls are timed on at most this many of the shuffled keys. */
const PROBES = 100_000;
const MARISA_DEFAULT_TRIES = 3;

const linesOf = (bytes: Buffer): string[] => bytes.toString().split(/\r?\n/).filter(Boolean);
const sharedKeys = (name: string) => (): string[] => linesOf(readData(`keys/${name}.txt.gz`));

/** Each set of keys, and the most that its size may be as a share of marisa's. */
const SETS: [name: string, load: () => string[], sizeTarget?: number][] = [
  ["English words", () => linesOf(readFileSync("/usr/share/dict/american-english-insane")), 1],
  ["Chinese words", sharedKeys("chinese-jieba"), 1],
  ["URLs", sharedKeys("urls"), 1],
  ["Japanese lines", sharedKeys("japanese-lines")],
  ["Time-based UUIDs", sharedKeys("uuids"), 0.5],
  ["1M random UUIDs", () => decodeStrings(uuidColumn(1_000_000, (index) => index)), 0.5],
];

function timePerKey(keys: number, work: () => unknown): number {
  const run = new Benchmark(() => work(), { minTime: 0.05, maxTime: 0.2, minSamples: 3 }).run();
  if (run.error) throw run.error;
  return (median(run.stats.sample) * 1e9) / keys;
}

/** Strings that nothing has hashed or flattened yet, as they come from a file. */
const freshKeys = (file: string): string[] => linesOf(readFileSync(file));

async function timeFresh(work: (keys: string[]) => unknown): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 3; run++) {
    const keys = freshKeys(SHUFFLED_FILE);
    gc?.();
    times.push(((await timeOnce(() => work(keys))).ms * 1e6) / keys.length);
  }
  return median(times);
}

async function measureOurs(probeCount: number): Promise<Figures> {
  const [sorted, shuffled] = [SORTED_FILE, SHUFFLED_FILE].map(freshKeys);
  const dictionary = Dictionary.from(sorted);
  const probes = shuffled.slice(0, probeCount);
  const ids = probes.map((key) => dictionary.idOf(key) as number);
  const keyBytes = ids.reduce((sum, id) => sum + Buffer.byteLength(dictionary.at(id) as string), 0);
  sameAnswer("encode", dictionary.decode(dictionary.encode(shuffled)), shuffled);
  return {
    bytes: dictionary.toBytes().length,
    fromSorted: timePerKey(sorted.length, () => Dictionary.from(sorted)),
    fromShuffled: timePerKey(sorted.length, () => Dictionary.from(shuffled)),
    encode: await timeFresh((keys) => dictionary.encode(keys)),
    idOf: timePerKey(probeCount, () => probes.reduce((sum, key) => sum + (dictionary.idOf(key) as number), 0)),
    at: timePerKey(probeCount, () => ids.reduce((sum, id) => sum + (dictionary.at(id) as string).length, 0)),
    answer: [dictionary.size, new Set(ids).size, keyBytes],
  };
}

function heapBytes(): number {
  gc?.();
  return process.memoryUsage().heapUsed;
}

/** Its size counts the strings, which a Map must keep and a Dictionary need not. */
async function measureMap(probeCount: number): Promise<Figures> {
  const mapOf = (keys: string[]): Map<string, number> => {
    const map = new Map<string, number>();
    for (let id = 0; id < keys.length; id++) map.set(keys[id], id);
    return map;
  };
  const before = heapBytes();
  const map = (() => mapOf(freshKeys(SORTED_FILE).map((key) => Buffer.from(key).toString())))();
  // The last match of a regular expression keeps its whole input alive.
  linesOf(Buffer.from("a\nb"));
  const bytes = heapBytes() - before;
  const encode = await timeFresh((keys) => {
    const ids = new Uint32Array(keys.length);
    for (let i = 0; i < keys.length; i++) ids[i] = map.get(keys[i]) ?? MISSING;
    return ids;
  });
  const found = freshKeys(SHUFFLED_FILE)
    .slice(0, probeCount)
    .filter((key) => map.has(key));
  const answer = [map.size, found.length, Buffer.byteLength(found.join(""))];
  return { bytes, fromShuffled: await timeFresh(mapOf), encode, idOf: encode, answer };
}

function writeKeys(keys: string[]): number {
  const distinct = Dictionary.from(keys).decode();
  writeFileSync(SORTED_FILE, `${distinct.join("\n")}\n`);
  const random = seeded(1);
  for (let i = distinct.length - 1; i > 0; i--) {
    const other = random.below(i + 1);
    [distinct[i], distinct[other]] = [distinct[other], distinct[i]];
  }
  writeFileSync(SHUFFLED_FILE, `${distinct.join("\n")}\n`);
  return distinct.length;
}

preparePeers();
const figures: (string | number)[][] = [];
const ratios: string[][] = [];
for (const [name, load, sizeTarget] of SETS) {
  const count = writeKeys(load());
  const probes = Math.min(count, PROBES);
  const ours = await measureOurs(probes);
  const marisas = [measureMarisa(MARISA_DEFAULT_TRIES, probes), measureMarisa(1, probes)];
  const map = await measureMap(probes);
  const all = {
    triecube: ours,
    marisa: marisas[0],
    "marisa, one trie": marisas[1],
    Map: map,
    Kylin: measureKylin(probes),
  };
  for (const [library, { bytes, fromSorted, fromShuffled, encode, idOf, at, answer }] of Object.entries(all)) {
    sameAnswer(`${name}, ${library}`, ours.answer, answer);
    figures.push([name, library, bytes / count, ...[fromSorted, fromShuffled, encode, idOf, at].map((ns) => ns ?? "")]);
  }
  type Measure = Exclude<keyof Figures, "answer">;
  const best = (measure: Measure): number => Math.min(...marisas.map((marisa) => marisa[measure] as number));
  const speed = (measure: Measure, target: number, theirs = best(measure)): string =>
    verdict(theirs / (ours[measure] as number), target);
  ratios.push([
    name,
    verdict(ours.bytes / best("bytes"), sizeTarget, true),
    verdict(ours.bytes / map.bytes, 0.2, true),
    speed("fromSorted", 5),
    speed("fromShuffled", 2),
    speed("encode", 2, best("idOf")),
    verdict(map.idOf / (ours.encode as number), count >= 1e6 ? 2 : undefined),
    speed("idOf", 1),
    speed("at", 1),
  ]);
}

publish({
  title: "Dictionary beside its peers",
  method:
    `\`npm run bench -- dictionary\`, timed by benchmark ${versionOf("benchmark")} on JavaScript strings, beside marisa-trie ` +
    `${marisaVersion()} called from C++, \`Map\`, and TrieDictionaryForest of Kylin ${KYLIN_VERSION} called from Java. Times are ` +
    "nanoseconds a key, and look-ups are in random order. Bulk encoding and `Map` get strings fresh from a file. " +
    "Single calls of triecube and Kylin include the conversion between strings and bytes; marisa works on bytes. " +
    "Kylin also caches the strings that it has seen, which its size does not count. The URLs, Japanese lines and " +
    "time-based UUIDs are from the FSST paper's corpus, the Chinese words from jieba, and the English from Debian's wamerican-insane.",
  columns: ["Keys", "Library", "Bytes a key", "Build, sorted", "Build, shuffled", "Bulk encode", "idOf", "at"],
  rows: figures,
});
publish({
  title: "Dictionary, as ratios",
  method:
    "From the same run. Each measure takes the better of marisa's two settings. Sizes are ours over the peer's, and " +
    "the rest say how many times faster triecube is.",
  columns: [
    "Keys",
    "Size, marisa",
    "Size, Map",
    "Build, sorted",
    "Build, shuffled",
    "Encode, marisa",
    "Encode, Map",
    "idOf",
    "at",
  ],
  rows: ratios,
});
