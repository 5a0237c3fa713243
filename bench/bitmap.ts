// Bitmap beside roaring-wasm and native roaring, on real and generated sets.
import Benchmark from "benchmark";
import native from "roaring";
import wasm from "roaring-wasm";
import { Bitmap } from "../src/bitmap/bitmap.ts";
import { seeded } from "../test/support/random.ts";
import { readData } from "../test/support/shared-data.ts";
import { geometricMean, publish, sameAnswer, timeWarm, verdict, versionOf } from "./harness.ts";

/** Each way of doing a job returns a number that all must agree on. */
type Way = () => number;
type Job = "many" | "pair" | "single";

const random = seeded(1);
const drawn = (sets: number, members: number) =>
  Array.from({ length: sets }, () =>
    Uint32Array.from(new Set(Array.from({ length: members }, () => random.below(2_000_000)))).sort(),
  );
const real = (name: string) =>
  readData(`roaring-real/${name}.txt.gz`)
    .toString()
    .trim()
    .split("\n")
    .map((line) => Uint32Array.from(line.split(",")));

const DATA: Record<string, () => Uint32Array[]> = {
  "census-income": () => real("census-income"),
  census1881: () => real("census1881"),
  "wikileaks-noquotes": () => real("wikileaks-noquotes"),
  sparse: () => drawn(3000, 1000),
  tiny: () => drawn(100_000, 20),
  dense: () => drawn(30, 200_000),
};
const PAIRWISE = { union: "or", intersection: "and", difference: "andNot", symmetricDifference: "xor" };

function sum<Item>(items: Item[], value: (item: Item, index: number) => number): number {
  let total = 0;
  for (let i = 0; i < items.length; i++) total += value(items[i], i);
  return total;
}

/** Neighbouring sets, as CRoaring's own benchmark pairs them. */
const pairs = (sets) => sets.slice(1, 5000).map((set, i) => [sets[i], set]);

function ourWays(lists: Uint32Array[], bytes: Uint8Array[], probes: number[]): Record<string, Way> {
  const sets = lists.map((list) => Bitmap.from(list));
  const neighbours = pairs(sets);
  const ways = { "many: union": () => Bitmap.union(sets).size, "many: unionSize": () => Bitmap.unionSize(sets) };
  for (const name of Object.keys(PAIRWISE)) {
    const [build, count] = [Bitmap.prototype[name], Bitmap.prototype[`${name}Size`]];
    ways[`pair: ${name}`] = () => sum(neighbours, ([a, b]) => build.call(a, b).size);
    ways[`pair: ${name}Size`] = () => sum(neighbours, ([a, b]) => count.call(a, b));
  }
  return {
    ...ways,
    "single: has": () => sum(probes, (value, i) => +sets[i % sets.length].has(value)),
    "single: from": () => sum(lists, (list) => Bitmap.from(list).size),
    "single: fromBytes": () => sum(bytes, (each) => Bitmap.fromBytes(each).size),
  };
}

/** All the ways in which a peer can do each job, on sets with and without runs. */
function peerWays(Roaring, lists: Uint32Array[], bytes: Uint8Array[], probes: number[], live: unknown[]) {
  const ways: Record<string, Way[]> = {};
  const offer = (name: string, ...more: Way[]) => {
    ways[name] = [...(ways[name] ?? []), ...more];
  };
  const spend = (bitmap) => {
    const size = bitmap.size;
    bitmap.dispose?.();
    return size;
  };
  const plain = lists.map((list) => new Roaring(list));
  const withRuns = lists.map((list) => new Roaring(list));
  live.push(plain, withRuns);
  for (const sets of sum(withRuns, (set) => +set.runOptimize()) > 0 ? [plain, withRuns] : [plain]) {
    const neighbours = pairs(sets);
    const inPlace = () => {
      const united = new Roaring();
      for (const set of sets) united.orInPlace(set);
      return spend(united);
    };
    offer("many: union", () => spend(Roaring.orMany(sets)), inPlace);
    for (const [name, theirs] of Object.entries(PAIRWISE)) {
      const [build, count] = [Roaring[theirs], Roaring.prototype[`${theirs}Cardinality`]];
      offer(`pair: ${name}`, () => sum(neighbours, ([a, b]) => spend(build.call(Roaring, a, b))));
      offer(`pair: ${name}Size`, () => sum(neighbours, ([a, b]) => count.call(a, b)));
    }
    offer("single: has", () => sum(probes, (value, i) => +sets[i % sets.length].has(value)));
  }
  // Neither peer can count a many-way union without building it.
  ways["many: unionSize"] = ways["many: union"];
  offer("single: from", () => sum(lists, (list) => spend(new Roaring(list))));
  offer("single: fromBytes", () => sum(bytes, (each) => spend(Roaring.deserialize(each, "portable"))));
  return ways;
}

const measured = new Map<Way[], number>();

/** The mean time in microseconds of the fastest of `ways`. */
async function fastest(what: string, ways: Way[], answer: number): Promise<number> {
  if (!measured.has(ways)) {
    const trials = [];
    for (const way of ways) {
      const { ms, result } = await timeWarm(way, { runs: 1, budgetMs: 25 });
      sameAnswer(what, answer, result);
      trials.push({ way, ms });
    }
    const { way } = trials.reduce((best, trial) => (trial.ms < best.ms ? trial : best));
    const run = new Benchmark(() => way(), { minTime: 0.015, maxTime: 0.06, minSamples: 5 }).run();
    if (run.error) throw run.error;
    measured.set(ways, run.stats.mean * 1e6);
  }
  return measured.get(ways) as number;
}

const results: { data: string; job: Job; call: string; ours: number; wasm: number; native: number }[] = [];
for (const [data, load] of Object.entries(DATA)) {
  const lists = load();
  const bytes = lists.map((list) => Bitmap.from(list).toBytes());
  const limit = lists.reduce((largest, list) => Math.max(largest, list.at(-1)), 0);
  const probes = Array.from({ length: 100_000 }, (_, i) =>
    random.chance(0.5) ? random.pick(lists[i % lists.length]) : random.below(limit),
  );
  const live = [];
  const [inWasm, inNative] = [wasm, native].map((peer) => peerWays(peer.RoaringBitmap32, lists, bytes, probes, live));
  for (const [name, way] of Object.entries(ourWays(lists, bytes, probes))) {
    const [job, call] = name.split(": ") as [Job, string];
    const time = (ways: Way[]) => fastest(`${data}, ${name}`, ways, way());
    results.push({
      data,
      job,
      call,
      ours: await time([way]),
      wasm: await time(inWasm[name]),
      native: await time(inNative[name]),
    });
  }
  for (const bitmap of live.flat()) bitmap.dispose?.();
}

/** The sets on which roaring-wasm shows a defect of its build. */
const WITH_BITSETS = ["census-income", "dense"];

function table(job: Job, title: string, method: string, wasmTarget?: number, meanTarget?: number): void {
  const rows = results.filter((row) => row.job === job);
  const fair = rows.filter((row) => !WITH_BITSETS.includes(row.data));
  const nativeTarget = (data: string) => (job === "many" && (data === "sparse" || data === "tiny") ? 2 : undefined);
  const mean = (peer: "wasm" | "native") => geometricMean(fair.map((row) => row[peer] / row.ours));
  publish({
    title,
    method,
    columns: [
      "Sets",
      "Call",
      "triecube, µs",
      "roaring-wasm, µs",
      "roaring, µs",
      "Against roaring-wasm",
      "Against roaring",
    ],
    rows: [
      ...rows.map(({ data, call, ours, wasm, native }) => [
        data,
        call,
        ours,
        wasm,
        native,
        verdict(wasm / ours, wasmTarget),
        verdict(native / ours, nativeTarget(data)),
      ]),
      ["Geometric mean without bitsets", "", "", "", "", verdict(mean("wasm"), meanTarget), verdict(mean("native"))],
    ],
  });
}

table(
  "many",
  "Bitmap: many-way union",
  `\`npm run bench -- bitmap\`, timed by benchmark ${versionOf("benchmark")} beside roaring-wasm ${versionOf("roaring-wasm")} ` +
    `and the native addon roaring ${versionOf("roaring")}, warm, with answers compared. Each peer takes the fastest of ` +
    "`orMany` and a loop of `orInPlace`, with and without runs. The first three inputs are CRoaring's real data sets. The " +
    "others are drawn from 2 million ids: 3,000 sets of 1,000 (sparse), 100,000 of 20 (tiny) and 30 of 200,000 (dense). " +
    "roaring-wasm's build is unusually slow on bitsets, so the means leave out census-income and dense.",
  1,
  2,
);
table(
  "pair",
  "Bitmap: pairwise operations",
  "The same sets, each with its neighbour, up to 4,999 pairs in all.",
  undefined,
  2,
);
table(
  "single",
  "Bitmap: look-up, building and reading",
  "The same sets: 100,000 look-ups, half of them of members; every set from a sorted `Uint32Array`; every set from " +
    "portable bytes, whose contents triecube validates in full.",
  1,
);
