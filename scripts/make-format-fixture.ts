// Writes test/fixtures/format-<version>.json: the files of a small store. Run it once for each new format version.
// Every later release must open what it wrote, so a released fixture is never made again.
import { writeFileSync } from "node:fs";
import { open } from "../src/database/index.ts";
import { manifestPath, POINTER_PATH } from "../src/store/layout.ts";
import { memoryStore } from "../src/store/memory-store.ts";
import { Snapshots } from "../src/store/snapshots.ts";
import { filesOf } from "../src/store/used-files.ts";
import { FIXTURE_DAYS, fixtureFile, fixtureModel } from "../test/support/fixture-rows.ts";

const store = memoryStore();
const db = await open(store);
// An id of text, so that the rows have a page of values by position.
const model = {
  ...fixtureModel,
  computed: { ...fixtureModel.computed, token: "user_id || '-0000000000'" },
  details: ["token"],
};
for (let day = 0; day < FIXTURE_DAYS; day++) await db.build(fixtureFile(day), { model });

const newest = await new Snapshots(store).newest();
const files: Record<string, string> = {};
for (const path of [POINTER_PATH, manifestPath(newest.version), ...(await filesOf(store, newest)).keys()]) {
  files[path] = Buffer.from((await store.read(path)) as Uint8Array).toString("base64");
}
const format = Buffer.from(files[POINTER_PATH], "base64").readUInt32LE(4);
writeFileSync(`test/fixtures/format-${format}.json`, `${JSON.stringify(files, null, 2)}\n`);
