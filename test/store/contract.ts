// What every store promises. It imports nothing of Node's or Vitest's, so that it also runs in a page.
// Each case takes a new store, and a second handle on it that is only read; it gives what it saw and what it should.
import { BlockWriter, readBlocks } from "../../src/store/blocks.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { vacuum } from "../../src/store/vacuum.ts";

const bytes = (...values) => Uint8Array.from(values);
const listed = async (store, prefix) => (await store.list(prefix)).map(({ path, size }) => `${path} ${size}`).sort();
const codeOf = (promise) => promise.then(() => "no error").catch((error) => error.code);

export const CONTRACT = {
  async "a missing file is undefined, and deleting it is no error"(store, reader) {
    await store.delete("data/a");
    const seen = [await reader.read("data/a"), await reader.read("data/a", { offset: 1, length: 2 })];
    return [
      [...seen, await reader.size("data/a"), await store.list("data/")],
      [undefined, undefined, undefined, []],
    ];
  },

  async "a file is its parts in order, as they were when written"(store, reader) {
    const first = bytes(0, 1, 2, 3);
    await store.create("data/a", [first.subarray(1), bytes(), bytes(4)]);
    first.fill(9);
    (await reader.read("data/a")).fill(8);
    return [
      [await reader.read("data/a"), await reader.size("data/a")],
      [bytes(1, 2, 3, 4), 4],
    ];
  },

  async "a file may be empty"(store, reader) {
    await store.create("data/a", []);
    const seen = [await reader.read("data/a"), await reader.read("data/a", { offset: 0, length: 4 })];
    return [
      [...seen, await reader.size("data/a")],
      [bytes(), bytes(), 0],
    ];
  },

  async "a range is cut at the file's end"(store, reader) {
    await store.create("data/a", [bytes(0, 1, 2, 3)]);
    const ranges = [
      [1, 2],
      [2, 9],
      [0, 2 ** 33],
      [1, 0],
      [4, 1],
      [9, 1],
    ];
    const seen = await Promise.all(ranges.map(([offset, length]) => reader.read("data/a", { offset, length })));
    return [seen, [bytes(1, 2), bytes(2, 3), bytes(0, 1, 2, 3), bytes(), bytes(), bytes()]];
  },

  async "exactly one of many creators of a path wins"(store, reader) {
    const won = await Promise.all(Array.from({ length: 8 }, (_, i) => store.create("versions/a", [bytes(i)])));
    return [
      [won.filter(Boolean).length, await reader.read("versions/a")],
      [1, bytes(won.indexOf(true))],
    ];
  },

  async "replace writes and overwrites, and delete frees a path"(store, reader) {
    await store.replace("data/a", bytes(1, 1));
    await store.replace("data/a", bytes(2));
    const replaced = await reader.read("data/a");
    await store.delete("data/a");
    return [
      [replaced, await reader.size("data/a"), await store.create("data/a", [])],
      [bytes(2), undefined, true],
    ];
  },

  async "a listing has every file under a folder and no other, with its time"(store) {
    for (const path of ["data/a", "data/b/c", "database/d", "e"]) await store.create(path, [bytes(1, 2)]);
    const recent = (await store.list("data/")).every(({ modified }) => Math.abs(Date.now() - modified) < 600_000);
    return [
      [await listed(store, "data/"), recent],
      [["data/a 2", "data/b/c 2"], true],
    ];
  },

  async "a path is text, whatever it means in a URL or in XML"(store, reader) {
    const path = "data/a b+c%20&#='(é)你";
    await store.create(path, [bytes(1)]);
    return [
      [await reader.read(path), await listed(store, "data/")],
      [bytes(1), [`${path} 1`]],
    ];
  },

  async "no path leads outside the store"(store) {
    const paths = ["../a", "data/../../a", "/a", "..\\a", ".."];
    const seen = await Promise.all(paths.map((path) => codeOf(store.create(path, []))));
    return [seen, paths.map(() => "INVALID_ARGUMENT")];
  },

  async "large blocks of many parts come back intact"(store, reader) {
    const writer = new BlockWriter();
    const refs = Array.from({ length: 1500 }, (_, i) => writer.add(new Uint8Array(i ? 5 : 3_000_001).fill(i % 251)));
    const blocks = await readBlocks(reader, await writer.save(store, "data"), refs);
    return [
      [blocks[0].length, blocks[1499]],
      [3_000_001, new Uint8Array(5).fill(1499 % 251)],
    ];
  },

  async "racing commits all count, and a reader follows them through a vacuum"(store, reader) {
    const increment = async ({ cubes }) => ({
      cubes: new Map([["c", { count: (cubes.get("c")?.count ?? 0) + 1 }]]),
    });
    const count = async (snapshots) => (await snapshots.newest()).cubes.get("c").count;
    await new Snapshots(store).commit("count", increment);
    const longLived = new Snapshots(reader);
    const before = await count(longLived);
    await Promise.all(Array.from({ length: 6 }, () => new Snapshots(store).commit("count", increment)));
    const { versions } = await vacuum(new Snapshots(store), { keep: 0 });
    return [
      [before, versions, await count(longLived), await count(new Snapshots(reader))],
      [1, 6, 7, 7],
    ];
  },
};
