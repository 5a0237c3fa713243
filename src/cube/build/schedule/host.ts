// What a runtime may lend to a build: room for temporary files, and somewhere else to run tasks.
import type { FileAddress } from "../../../input/index.ts";
import type { Fingerprint, FingerprintRequest } from "../../../input/table/fingerprint.ts";
import type { Executor } from "../../../runtime/executor.ts";
import type { OwnedSpace, ScratchSpace, Store } from "../../../store/store.ts";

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

/** Lends a build what the portable code cannot reach by itself. File sources bring one along. */
export interface BuildHost {
  /** Without it, what does not fit in memory goes to the store that is built. */
  scratchSpace?(): Promise<OwnedSpace>;
  /** Removes the temporary files of processes that were killed. */
  removeLeftScratch?(): Promise<void>;
  /** Without it, the coordinator reads each file for its receipt. */
  hashFile?(file: FileAddress, request: FingerprintRequest): Promise<Fingerprint>;
  /** Gives `undefined` if the job is best done in this thread. */
  executor(job: BuildJob): Promise<Executor | undefined>;
}
