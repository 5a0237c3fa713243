// The script of a kernel's other threads.
import { workerData } from "node:worker_threads";
import type { SharedCubeExports } from "../../../src/kernel/generated/shared-cube.ts";
import { Kernel } from "../../../src/kernel/kernel.ts";
import type { ThreadSetup } from "./shared-kernel.ts";
import { TaskBoard } from "./task-board.ts";

/** A thread that has had nothing to do for this long ends, and so lets go of the memory. */
const IDLE_MS = 60_000;

const { module, memory, board, thread } = workerData as ThreadSetup;
const { exports } = new Kernel<SharedCubeExports>(module, { memory });
exports.setThread(thread);
new TaskBoard(exports, board).serve(IDLE_MS);
