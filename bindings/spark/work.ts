// The executor's side: runs the tasks on standard input, and writes a reply for each.
import { text } from "node:stream/consumers";
import { hashFile } from "../../src/input/table/fingerprint.ts";
import { reopenFile } from "../node/file-source.ts";
import { openStore } from "../node/open-store.ts";
import { outcomeOf } from "../node/outcome.ts";
import { runRemoteTask } from "../node/remote-task.ts";
import { fromLine, type SparkTask, toLine } from "./lines.ts";

/** Gives the exit status. A failure that may pass fails the process, so that Spark tries again; others are replies. */
export async function work(): Promise<number> {
  for (const line of (await text(process.stdin)).match(/.+/g) ?? []) {
    const task = fromLine<SparkTask>(line);
    const read = { rows: 0, bytes: 0 };
    const count = (rows: number, bytes: number): void => {
      read.rows += rows;
      read.bytes += bytes;
    };
    const outcome = await outcomeOf(async () =>
      "file" in task
        ? hashFile(await reopenFile(task.file), task.request)
        : runRemoteTask(task, await openStore(task.store), count),
    );
    if ("failure" in outcome && (outcome.failure.code ?? "IO") === "IO") {
      console.error(outcome.failure.message);
      return 1;
    }
    process.stdout.write(`${toLine({ outcome, ...read })}\n`);
  }
  return 0;
}
