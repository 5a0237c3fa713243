import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { TriecubeError } from "../../src/errors.ts";
import { Snapshots } from "../../src/store/snapshots.ts";
import { filesOf } from "../../src/store/used-files.ts";

const OPERATIONS = ["read", "size", "create", "replace", "list", "delete"];

/** A new folder that is removed when the running test ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "triecube-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The data files that the newest version does not need. */
export async function unusedFiles(store) {
  const used = await filesOf(store, await new Snapshots(store).newest());
  return (await store.list("data/")).map(({ path }) => path).filter((path) => !used.has(path));
}

export const storedBytes = async (store) => (await store.list("")).reduce((sum, { size }) => sum + size, 0);

/** Passes every operation through `intercept(operation, path, proceed, argument)`. Workers cannot reopen the result. */
export function interceptedStore(store, intercept) {
  const wrapped = OPERATIONS.map((operation) => [
    operation,
    async (path, argument) => intercept(operation, path, () => store[operation](path, argument), argument),
  ]);
  return { location: store.location, readOnly: store.readOnly, ...Object.fromEntries(wrapped) };
}

/** Records each operation in `requests`, with the bytes that it read or created. */
export function countingStore(store) {
  const requests = [];
  const counting = interceptedStore(store, async (operation, path, proceed, argument) => {
    const result = await proceed();
    const parts = operation === "create" ? argument : operation === "read" && result ? [result] : [];
    requests.push({ operation, path, bytes: parts.reduce((sum, part) => sum + part.length, 0) });
    return result;
  });
  return Object.assign(counting, { requests });
}

/**
 * Fails operation number `at`, counted from 0: `after` it has taken effect, as when an answer is lost, and `forever`
 * from then on, as when the process dies. `failed` says whether that operation was reached.
 */
export function failingStore(store, { at, after = false, forever = false }) {
  let count = 0;
  const failing = interceptedStore(store, async (operation, path, proceed) => {
    const number = count++;
    if (number < at || (number > at && !forever)) return proceed();
    failing.failed = true;
    if (after && number === at) await proceed();
    throw new TriecubeError("IO", `Injected failure of ${operation} ${path}.`);
  });
  return Object.assign(failing, { failed: false });
}

/**
 * Runs `act` on a store from `prepare` once for each operation that it makes and each way for that to fail, then calls
 * `check(store, { succeeded, forever })` on the healthy store.
 */
export async function atEveryFailure(prepare, act, check) {
  for (const manner of [{}, { after: true }, { forever: true }, { after: true, forever: true }]) {
    for (let at = 0, reached = true; reached; at++) {
      const store = await prepare();
      const failing = failingStore(store, { at, ...manner });
      const succeeded = await act(failing).then(
        () => true,
        (error) => (/Injected failure/.test(error.message) ? false : Promise.reject(error)),
      );
      await check(store, { succeeded, ...manner });
      reached = failing.failed;
    }
  }
}
