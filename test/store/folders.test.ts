import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fileStore } from "../../bindings/node/file-store.ts";
import { refusal } from "../support/daily-log.ts";
import { temporaryFolder } from "../support/stores.ts";

vi.mock("node:fs/promises", async (original) => ({ ...(await original()), mkdir: vi.fn() }));

test("a file system that has no place for new folders is reported, and gets no recursive mkdir", async () => {
  mkdir.mockRejectedValue(Object.assign(new Error("no such file or directory"), { code: "ENOENT" }));
  const folder = join(temporaryFolder(), "store");
  await expect(fileStore(folder).create("data/a", [])).rejects.toMatchObject(refusal("IO", folder, "Check the path"));
  expect(mkdir.mock.calls).toEqual([[folder]]);
});
