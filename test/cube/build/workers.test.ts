// Workers run the bundled script, so these tests use the built package.
import { execFileSync } from "node:child_process";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { open } from "../../../dist/cube.js";
import { memoryStore, TriecubeError } from "../../../dist/index.js";
import { fileSource, fileStore } from "../../../dist/node.js";
import { failingStore, temporaryFolder } from "../../support/stores.ts";
import { answersOf, expectedAnswers, MODEL, makeEvents, toCsv } from "./events.ts";

/** The inodes that this thread has flushed. */
const flushed = vi.hoisted(() => new Set());

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const fsync = (descriptor, done) =>
    fs.fsync(descriptor, (error) => {
      flushed.add(fs.fstatSync(descriptor).ino);
      done(error);
    });
  return { ...fs, fsync };
});

const OPTIONS = { model: MODEL, workers: 2, memory: 8 * 2 ** 20 };
const events = makeEvents(1, 30_000, { days: 8, shuffled: true });

function saved(text) {
  const path = join(temporaryFolder(), "events.csv");
  writeFileSync(path, text);
  return path;
}

/** Gives the folder in which later builds make their temporary ones. */
function watchTemporaryFiles() {
  const folder = temporaryFolder();
  vi.stubEnv("TMPDIR", folder);
  return folder;
}

afterEach(() => vi.unstubAllEnvs());

describe("workers", () => {
  it.each([
    ["memory", memoryStore],
    ["a folder", () => fileStore(temporaryFolder())],
  ])("build into %s and append to it, splitting CSV with quoted line breaks", async (_, newStore) => {
    const more = makeEvents(2, 20_000, { days: 10 });
    const [db, first, second] = [await open(newStore()), saved(toCsv(events)), saved(toCsv(more))];
    const temporary = watchTemporaryFiles();
    await db.build(fileSource(first), OPTIONS);
    await db.build(fileSource(second), { ...OPTIONS, append: true });
    expect(await answersOf(db)).toEqual(expectedAnswers([...events, ...more]));
    expect(readdirSync(temporary)).toEqual([]);
  });

  it("have every file flushed before the commit that names it", async () => {
    const [folder, path] = [temporaryFolder(), saved(toCsv(events))];
    flushed.clear();
    const store = fileStore(folder);
    const checked = [];
    const create = async (name, parts) => {
      for (const file of name.startsWith("versions/") ? await store.list("data/") : []) {
        checked.push(flushed.has(statSync(join(folder, file.path)).ino));
      }
      return store.create(name, parts);
    };
    await (await open({ ...store, create })).build(fileSource(path), OPTIONS);
    expect(new Set(checked)).toEqual(new Set([true]));
  });

  it("join, filter and compute", async () => {
    const db = await open();
    const lookups = [{ name: "lands", source: [{ code: "US", factor: 2 }], on: { country: "code" } }];
    const model = { ...MODEL, lookups, where: "amount * factor > 100" };
    await db.build(fileSource(saved(toCsv(events))), { ...OPTIONS, model });
    expect(await answersOf(db)).toEqual(
      expectedAnswers(events.filter((row) => row.country === "US" && row.amount > 50)),
    );
  });

  it("report a bad row at its line in the file", async () => {
    const text = `${toCsv(events)}2026-01-01,US,a,,,1,lots\n`;
    const line = text.split("\n").length - 1;
    const building = (await open()).build(fileSource(saved(text)), OPTIONS);
    await expect(building).rejects.toThrow(new RegExp(`${line.toLocaleString("en-US").replace(",", ",?")}.*amount`));
  });

  it("pass a task's failure on with its code", async () => {
    const model = { ...MODEL, where: "1 / amount > 0" };
    const error = await (await open()).build(fileSource(saved(toCsv(events))), { ...OPTIONS, model }).catch((e) => e);
    expect(error).toBeInstanceOf(TriecubeError);
    expect(error).toMatchObject({ code: "INVALID_INPUT", message: expect.stringContaining('amount is "0"') });
  });

  it("pass the store's failure on", async () => {
    const db = await open(failingStore(memoryStore(), { at: 8, forever: true }));
    await expect(db.build(fileSource(saved(toCsv(events))), OPTIONS)).rejects.toThrow(/Injected failure/);
  });

  it.each(["read", "cube"])("stop in the %s phase, and leave nothing", async (phase) => {
    const [store, path, stop] = [memoryStore(), saved(toCsv(events)), new AbortController()];
    const temporary = watchTemporaryFiles();
    const onProgress = (at) => at.phase === phase && at.rows > 0 && stop.abort();
    const building = (await open(store)).build(fileSource(path), { ...OPTIONS, onProgress, signal: stop.signal });
    await expect(building).rejects.toMatchObject({ code: "ABORTED" });
    expect([...(await store.list("versions/")), ...readdirSync(temporary)]).toEqual([]);
  });

  it.each([
    [undefined, 0],
    [2, 2],
  ])("asked for as %s, number %i on small input", (workers, started) => {
    const script = `
      import { open } from "./dist/cube.js";
      import { fileSource } from "./dist/node.js";
      let started = 0;
      process.on("worker", () => started++);
      await (await open()).build(fileSource(process.argv[1]), { workers: ${workers} });
      console.log(started);`;
    const output = execFileSync(process.execPath, ["--input-type=module", "-e", script, saved(toCsv(events))]);
    expect(Number(output)).toBe(started);
  });
});
