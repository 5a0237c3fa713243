// What a runtime may lend to a build: room for temporary files, and somewhere else to run tasks.
import type { FileAddress } from "../../../input/index.ts";
import type { Fingerprint, FingerprintRequest } from "../../../input/table/fingerprint.ts";
import type { Store } from "../../../store/store.ts";
import type { ScratchSpace } from "./scratch.ts";

/** One unit of a build's work, as plain data. `kind` names one of the functions in tasks.ts. */
export interface Task {
  kind: string;
  input: unknown;
}

/** Told how many more rows and bytes of input have been read. */
export type ReadListener = (rows: number, bytes: number) => void;

/** Runs tasks outside this thread. */
export interface Executor {
  /** How many tasks run at once. */
  readonly slots: number;
  /** The memory that each of them may use, with its garbage. */
  readonly slotMemory: number;
  run(task: Task, onRead: ReadListener): Promise<unknown>;
  /** Stops every task. None writes anything once this resolves. */
  close(): Promise<void>;
}

/** A build, as a host needs to know it. */
export interface BuildJob {
  store: Store;
  scratchSpace(): Promise<ScratchSpace>;
  /** The size of the input. */
  bytes: number;
  memory: number;
  workers: number | undefined;
  /** Asks for just one thread, to keep long tasks off this one. */
  background?: boolean;
}

/** A scratch space that its build removes. */
export interface OwnedSpace extends ScratchSpace {
  remove(): Promise<void>;
}

/** Lends a build what the portable code cannot reach by itself. File sources bring one along. */
export interface BuildHost {
  /** Without it, what does not fit in memory goes to the store that is built. */
  scratchSpace?(): Promise<OwnedSpace>;
  /** Without it, the coordinator reads each file for its receipt. */
  hashFile?(file: FileAddress, request: FingerprintRequest): Promise<Fingerprint>;
  /** Gives `undefined` if the job is best done in this thread. */
  executor(job: BuildJob): Promise<Executor | undefined>;
}
