// The global dictionary beside Map, and against itself as it grows.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore } from "../bindings/node/file-store.ts";
import { GlobalDictionary } from "../src/global-dictionary/global-dictionary.ts";
import { pageCache } from "../src/global-dictionary/page-cache.ts";
import { bytesAt, columnLength, type Utf8Column } from "../src/kernel/utf8-column.ts";
import { Snapshots } from "../src/store/snapshots.ts";
import type { Store } from "../src/store/store.ts";
import { vacuum } from "../src/store/vacuum.ts";
import { seeded } from "../test/support/random.ts";
import { figure, median, publish, sameAnswer, timeOnce, verdict } from "./harness.ts";
import { uuidColumn } from "./keys/uuids.ts";

const MILLION = 1e6;
const RUNS = 3;
const folder = mkdtempSync(join(tmpdir(), "triecube-bench-"));
const random = seeded(1);

/** Times an add by a new handle, with no page cached. */
async function timeAdd(store: Store, values: Utf8Column | string[]): Promise<{ ms: number; result: Uint32Array }> {
  pageCache.clear();
  globalThis.gc?.();
  return timeOnce(async () => (await GlobalDictionary.open(store, "users")).add(values));
}

/** New strings whose hashes are not computed yet, as a parser would hand over. */
function stringsOf(column: Utf8Column): string[] {
  return Array.from({ length: columnLength(column) }, (_, i) => Buffer.from(bytesAt(column, i)).toString());
}

function addToMap(values: string[]): Uint32Array {
  const known = new Map<string, number>();
  const ids = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) {
    let id = known.get(values[i]);
    if (id === undefined) {
      id = known.size;
      known.set(values[i], id);
    }
    ids[i] = id;
  }
  return ids;
}

/** The same numbering with ids in first-seen order, as Map gives them. */
function inFirstSeenOrder(ids: Uint32Array): Uint32Array {
  const renumbered = new Uint32Array(ids.length);
  let count = 0;
  return ids.map((id) => {
    renumbered[id] ||= ++count;
    return renumbered[id] - 1;
  });
}

async function bulkAdd(): Promise<void> {
  const column = uuidColumn(10 * MILLION, (i) => (i % 5 === 0 ? i / 5 : random.below(2 * MILLION)));
  const timeRuns = async (values: Utf8Column | string[]) => {
    const runs = [];
    for (let run = 0; run < RUNS; run++)
      runs.push(await timeAdd(fileStore(mkdtempSync(join(folder, "bulk-"))), values));
    return { ms: median(runs.map(({ ms }) => ms)), ids: inFirstSeenOrder(runs[0].result) };
  };
  const fromBytes = await timeRuns(column);
  const strings = stringsOf(column);
  const fromStrings = await timeRuns(strings);
  globalThis.gc?.();
  const map = await timeOnce(() => addToMap(strings));
  sameAnswer("Ids from bytes", fromBytes.ids, map.result);
  sameAnswer("Ids from strings", fromStrings.ids, map.result);
  publish({
    title: "Global dictionary: bulk add",
    method:
      "`npm run bench -- global-dictionary`. Ids for 10 million occurrences of 2 million UUIDs. triecube's time includes compressing the keys and a durable commit to a new file store; `Map` keeps them in memory.",
    columns: ["Input", "triecube, ms", "`Map` from strings, ms", "Speed"],
    rows: [
      ["UTF-8 bytes", fromBytes.ms, map.ms, verdict(map.ms / fromBytes.ms, 5)],
      ["Strings", fromStrings.ms, map.ms, verdict(map.ms / fromStrings.ms, 3)],
    ],
  });
}

/** Times an append, then commits the earlier state again, so that every trial meets the same dictionary. */
async function timeTrials(store: Store, batch: Utf8Column): Promise<number> {
  const snapshots = new Snapshots(store);
  const before = await snapshots.newest();
  const size = before.dictionaries.get("users")?.size as number;
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const { ms, result } = await timeAdd(store, batch);
    sameAnswer("New ids", result.filter((id) => id >= size).length, result.length / 5);
    times.push(ms);
    await snapshots.commit("restore", async () => before);
  }
  return median(times);
}

async function growth(): Promise<void> {
  const files = fileStore(join(folder, "growth"));
  let written = 0;
  const counted: Store = {
    ...files,
    create(path, parts) {
      for (const part of parts) written += part.length;
      return files.create(path, parts);
    },
  };
  const users = await GlobalDictionary.open(counted, "users");
  const batchKnownAmong = (size: number) =>
    uuidColumn(MILLION, (i) => (i % 5 ? random.below(size) : 100 * MILLION + i));
  const sameBatch = batchKnownAmong(5 * MILLION);
  const measured = [];
  for (const size of [5 * MILLION, 50 * MILLION]) {
    while (users.size < size) {
      const first = users.size;
      await users.add(uuidColumn(MILLION, (i) => first + i));
      await vacuum({ store: files }, { keep: 0 });
    }
    const [same, spread] = [await timeTrials(files, sameBatch), await timeTrials(files, batchKnownAmong(size))];
    measured.push({ same, spread, written: written / size, stored: users.byteLength / size });
  }
  const [small, large] = measured;
  const row = (label: string, key: keyof typeof small, target?: number) => [
    label,
    figure(small[key]),
    figure(large[key]),
    verdict(large[key] / small[key], target, true),
  ];
  publish({
    title: "Global dictionary: growth",
    method:
      "A dictionary of UUIDs in a file store grows by a million keys a commit. At two sizes, a new handle with an empty page cache appends a million values of which 80% are known, commit included. The files are in the system's cache.",
    columns: ["", "5 million keys", "50 million keys", "Ratio"],
    rows: [
      row("The same batch, ms", "same", 2),
      row("A batch drawn from all keys, ms", "spread"),
      row("Bytes written for each new key, merges included", "written"),
      row("Bytes stored for each key", "stored"),
    ],
  });
}

try {
  await bulkAdd();
  await growth();
} finally {
  rmSync(folder, { recursive: true });
}
