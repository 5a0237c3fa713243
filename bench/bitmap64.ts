// Bitmap64 beside what a user could build instead: a Map of roaring-wasm bitmaps, and Set<bigint>.
import wasm from "roaring-wasm";
import { Bitmap64 } from "../src/index.ts";
import { seeded } from "../test/support/random.ts";
import { publish, sameAnswer, timeWarm, verdict, versionOf } from "./harness.ts";

const SETS = 20;
const MEMBERS = 10_000;
const POPULATION = 100_000;

const random = seeded(1);
const below = (limit: number): bigint => BigInt(random.below(limit));
const IDS: Record<string, () => bigint> = {
  Sharded: () => (below(16) << 48n) | below(100_000),
  Snowflake: () => ((400_000_000_000n + below(600_000)) << 22n) | (below(32) << 12n) | below(4),
  Random: () => (below(2 ** 32) << 32n) | below(2 ** 32),
};

/** Each call that makes a set gives its size. */
interface Library<Ids> {
  from(values: BigUint64Array): Ids;
  union(sets: Ids[]): number;
  intersection(a: Ids, b: Ids): number;
  intersectionSize(a: Ids, b: Ids): number;
}

const ours: Library<Bitmap64> = {
  from: (values) => Bitmap64.from(values),
  union: (sets) => (sets.length === 2 ? sets[0].union(sets[1]) : Bitmap64.union(sets)).size,
  intersection: (a, b) => a.intersection(b).size,
  intersectionSize: (a, b) => a.intersectionSize(b),
};

const Roaring = wasm.RoaringBitmap32;
type Bucket = InstanceType<typeof Roaring>;

function spend(bitmap: Bucket): number {
  const { size } = bitmap;
  bitmap.dispose();
  return size;
}

function append<Item>(groups: Map<number, Item[]>, key: number, item: Item): void {
  if (!groups.get(key)?.push(item)) groups.set(key, [item]);
}

function sumShared(a: Map<number, Bucket>, b: Map<number, Bucket>, size: (a: Bucket, b: Bucket) => number): number {
  let total = 0;
  for (const [key, bitmap] of a) {
    const other = b.get(key);
    if (other) total += size(bitmap, other);
  }
  return total;
}

/** `orMany` passes through a bitset for each key, which is a hundred times slower on a few scattered members. */
function uniteMany(group: Bucket[]): Bucket {
  if (group[0].size > 100) return Roaring.orMany(group);
  const united = new Roaring();
  for (const bitmap of group) united.orInPlace(bitmap);
  return united;
}

/** Its results are freed at once and put in no Map, and a bucket that only one set has is not copied. */
const mapOfBitmaps: Library<Map<number, Bucket>> = {
  from(values) {
    const words = new Uint32Array(values.buffer);
    const lows = new Map<number, number[]>();
    for (let at = 0; at < words.length; at += 2) append(lows, words[at + 1], words[at]);
    return new Map(Array.from(lows, ([key, list]) => [key, new Roaring(list)]));
  },
  union(sets) {
    const groups = new Map<number, Bucket[]>();
    for (const set of sets) for (const [key, bitmap] of set) append(groups, key, bitmap);
    let total = 0;
    for (const group of groups.values()) {
      if (group.length === 1) total += group[0].size;
      else total += spend(group.length === 2 ? Roaring.or(group[0], group[1]) : uniteMany(group));
    }
    return total;
  },
  intersection: (a, b) => sumShared(a, b, (left, right) => spend(Roaring.and(left, right))),
  intersectionSize: (a, b) => sumShared(a, b, (left, right) => left.andCardinality(right)),
};

const plainSets: Library<Set<bigint>> = {
  from: (values) => new Set(values),
  union([first, ...others]) {
    const united = new Set(first);
    for (const set of others) for (const id of set) united.add(id);
    return united.size;
  },
  intersection(a, b) {
    const shared = new Set<bigint>();
    for (const id of a) if (b.has(id)) shared.add(id);
    return shared.size;
  },
  intersectionSize(a, b) {
    let size = 0;
    for (const id of a) if (b.has(id)) size++;
    return size;
  },
};

function jobsOf<Ids>(library: Library<Ids>, lists: BigUint64Array[]): Record<string, () => number> {
  const sets = lists.map(library.from);
  const pairwise = (size: (a: Ids, b: Ids) => number) => () =>
    sets.slice(1).reduce((total: number, set, i) => total + size(sets[i], set), 0);
  return {
    "union of all": () => library.union(sets),
    union: pairwise((a, b) => library.union([a, b])),
    intersection: pairwise(library.intersection),
    intersectionSize: pairwise(library.intersectionSize),
  };
}

const rows: (string | number)[][] = [];
for (const [name, draw] of Object.entries(IDS)) {
  const population = Array.from({ length: POPULATION }, draw);
  const lists = Array.from({ length: SETS }, () =>
    BigUint64Array.from({ length: MEMBERS }, () => random.pick(population)).sort(),
  );
  const libraries = [jobsOf(ours, lists), jobsOf(mapOfBitmaps, lists), jobsOf(plainSets, lists)];
  for (const job of Object.keys(libraries[0])) {
    const runs = [];
    for (const jobs of libraries) runs.push(await timeWarm(jobs[job], { budgetMs: 150 }));
    for (const { result } of runs) sameAnswer(`${name}, ${job}`, runs[0].result, result);
    const times = runs.map(({ ms }) => ms);
    rows.push([name, job, ...times, verdict(times[1] / times[0], 1), verdict(times[2] / times[0], 1)]);
  }
}

publish({
  title: "Bitmap64",
  method:
    `\`npm run bench -- bitmap64\`: medians of warm runs, with answers compared. Neither roaring ${versionOf("roaring")} nor ` +
    `roaring-wasm ${versionOf("roaring-wasm")} has a 64-bit class, so the peers are a \`Map\` from the high 32 bits to ` +
    "roaring-wasm bitmaps, and `Set<bigint>`. Each of 20 sets draws 10,000 of 100,000 ids, and pairwise calls take each " +
    "set with its neighbour. Sharded ids have 16 values of their high bits, Snowflake ids span ten minutes, and random " +
    "ones use all 64 bits.",
  columns: ["Ids", "Call", "triecube, ms", "Map of bitmaps, ms", "Set, ms", "Against the Map", "Against Set"],
  rows,
});
