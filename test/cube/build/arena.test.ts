import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileSource } from "../../../bindings/node/file-source.ts";
import { fileStore } from "../../../bindings/node/file-store.ts";
import { runRemoteTask } from "../../../bindings/node/remote-task.ts";
import { arenaBytes } from "../../../src/cube/build/schedule/budget.ts";
import { open } from "../../../src/database/index.ts";
import { taskBytes, withArena } from "../../../src/kernel/arena.ts";
import { LOG_MODEL, members, membersOf, rowsOfDay, summary, summaryOf, toCsv } from "../../support/daily-log.ts";
import { temporaryFolder } from "../../support/stores.ts";

const SLOT_MEMORY = 64 * 2 ** 20;
const ARENA = arenaBytes(SLOT_MEMORY);

test("no task relies on what the arena held, or leaves its result in it", async () => {
  let last = Promise.resolve();
  let tasksInArena = 0;
  const spoil = () =>
    withArena(ARENA, async () => {
      const bytes = taskBytes(ARENA);
      if (bytes.subarray(0, 1000).some((byte) => byte !== 0xa5)) tasksInArena++;
      bytes.fill(0xa5);
    });
  const host = {
    async executor({ store, scratchSpace }) {
      const space = await scratchSpace();
      const scratch = { address: space.store.address, folder: space.folder };
      return {
        slots: 1,
        slotMemory: SLOT_MEMORY,
        run(task, onRead) {
          const request = { task, scratch, slotMemory: SLOT_MEMORY };
          const result = last.then(() => runRemoteTask(request, store, onRead).finally(spoil));
          last = result.catch(() => {});
          return result;
        },
        close: () => last,
      };
    },
  };
  await spoil();
  const db = await open(fileStore(temporaryFolder(), { durable: false }));
  const loads = [0, 1].map((day) => rowsOfDay(day, { rows: 70_000 }));
  for (const rows of loads) {
    const path = join(temporaryFolder(), "events.csv");
    writeFileSync(path, toCsv(rows));
    await db.build(fileSource(path), { model: LOG_MODEL, append: true, host });
  }
  expect(tasksInArena).toBeGreaterThan(6);
  expect(await summary(db)).toEqual(summaryOf(loads.flat()));
  expect(await members(db)).toEqual(membersOf(loads.flat()));
});
