import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { open } from "../../src/database/index.ts";
import { temporaryFolder } from "../support/stores.ts";

const mount = vi.hoisted(() => ({ code: "", refusals: 0 }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const fsync = (descriptor, done) => {
    if (!fs.fstatSync(descriptor).isDirectory()) return fs.fsync(descriptor, done);
    mount.refusals++;
    done(Object.assign(new Error("fsync failed"), { code: mount.code }));
  };
  return { ...fs, fsync };
});

async function buildOn(code) {
  Object.assign(mount, { code, refusals: 0 });
  const database = await open(fileStore(join(temporaryFolder(), "store")));
  await database.build([{ dt: "2026-01-01", user_id: "a" }]);
  return (await database.query("select count(distinct user_id) as users from events")).rows;
}

test.skipIf(process.platform === "win32")(
  "a mount that cannot flush a folder takes a build, and a failing one does not",
  async () => {
    expect(await buildOn("EINVAL")).toEqual([{ users: 1 }]);
    expect(mount.refusals).toBeGreaterThan(0);
    await expect(buildOn("EIO")).rejects.toMatchObject({ code: "IO" });
  },
);
