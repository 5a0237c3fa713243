import { missingFile } from "../../../store/file-errors.ts";
import { memoryStore } from "../../../store/memory-store.ts";
import type { ScratchSpace } from "../../../store/store.ts";
import { type BatchLayout, fromPortable, toPortable } from "../../../vector/portable.ts";
import type { Batch } from "../../../vector/vector.ts";
import type { Execution } from "../operator.ts";

const MOST_BUFFERED_BYTES = 8 * 2 ** 20;

/** A batch, in a file or still on its way to one. */
interface Block {
  layout: BatchLayout;
  size: number;
  place: Uint8Array | { path: string; offset: number };
}

let files = 0;

/** Batches outside memory, in numbered partitions. With no scratch space they stay in JavaScript's heap, packed. */
export class SpillFile {
  readonly #execution: Execution;
  readonly #partitions: Block[][] = [];
  readonly #paths: string[] = [];
  #buffered: Block[] = [];
  #bufferedBytes = 0;
  #space: ScratchSpace | undefined;

  constructor(execution: Execution) {
    this.#execution = execution;
  }

  async write(partition: number, batch: Batch): Promise<void> {
    const { workspace } = this.#execution;
    const scratch = workspace.arena();
    const { layout, bytes } = toPortable(batch, scratch);
    scratch.close();
    const block = { layout, size: bytes.length, place: bytes };
    this.#partitions[partition] ??= [];
    this.#partitions[partition].push(block);
    this.#buffered.push(block);
    this.#bufferedBytes += block.size;
    if (this.#bufferedBytes > Math.min(MOST_BUFFERED_BYTES, workspace.pool.limit / 16)) await this.#flush();
  }

  /** A partition's batches, in the order in which they were written. */
  async *read(partition: number): AsyncGenerator<Batch> {
    const scratch = this.#execution.workspace.arena();
    try {
      for (const block of this.#partitions[partition] ?? []) {
        const bytes = await this.#bytesOf(block);
        scratch.reset();
        yield fromPortable(block.layout, bytes, scratch);
      }
    } finally {
      scratch.close();
    }
  }

  async remove(): Promise<void> {
    for (const path of this.#paths.splice(0)) await this.#space?.store.delete(path);
  }

  async #bytesOf({ place, size }: Block): Promise<Uint8Array> {
    const { checkpoint } = this.#execution;
    if (checkpoint.due) await checkpoint.pause();
    if (place instanceof Uint8Array) return place;
    const { store } = this.#space as ScratchSpace;
    const bytes = await store.read(place.path, { offset: place.offset, length: size });
    if (bytes?.length !== size) throw missingFile(store, place.path);
    return bytes;
  }

  async #flush(): Promise<void> {
    this.#space ??= (await this.#execution.scratchSpace?.()) ?? { store: memoryStore(), folder: "spill" };
    const blocks = this.#buffered;
    const path = `${this.#space.folder}/rows-${files++}`;
    [this.#buffered, this.#bufferedBytes] = [[], 0];
    this.#paths.push(path);
    await this.#space.store.create(
      path,
      blocks.map(({ place }) => place as Uint8Array),
    );
    let offset = 0;
    for (const block of blocks) {
      block.place = { path, offset };
      offset += block.size;
    }
  }
}
