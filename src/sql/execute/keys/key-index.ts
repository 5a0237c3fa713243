import type { RowList } from "../../../vector/gather.ts";
import { GrowingArray, inSteps, zeroedBlock } from "../../../vector/growing-array.ts";
import { BATCH_ROWS } from "../../../vector/vector.ts";
import type { Arena } from "../../../vector/workspace.ts";

/** The rows of a batch, numbered by their keys. */
export interface Numbered {
  /** The address of a 32-bit number for each row. A key that was looked up and not found has `NO_ROW`. */
  numbers: number;
  /** The rows that brought a new key, in the order of their numbers. */
  newRows: RowList;
}

/** Distinct keys of 8 bytes, numbered from 0 in order of first appearance, and the table that finds them. */
export abstract class KeyIndex {
  count = 0;
  protected readonly arena: Arena;
  /** The keys, by number. */
  protected readonly words: GrowingArray;
  protected index = 0;
  /** One less than the slots of the index, while that is a hash table; else 0. */
  protected mask = 0;

  constructor(arena: Arena) {
    this.arena = arena;
    this.words = new GrowingArray(arena, 8);
  }

  /** Room for a kernel's answers. With no `newRows`, it only looks keys up. */
  protected static answers(length: number, adds: boolean, scratch: Arena): Numbered {
    return {
      numbers: scratch.allocate(4 * length),
      newRows: { rows: adds ? scratch.allocate(4 * length) : 0, length: 0 },
    };
  }

  /** Takes the count that a kernel returned. */
  protected counted(numbered: Numbered, count: number): Numbered {
    numbered.newRows.length = count - this.count;
    this.count = count;
    return numbered;
  }

  protected hashHolds(keys: number): boolean {
    return 2 * keys <= this.mask;
  }

  /** Replaces the index by an empty one of so many slots, and has `add` put the known keys back, part by part. */
  protected async rebuild(slots: number, add: (from: number, to: number, scratch: Arena) => unknown): Promise<void> {
    const { arena, count } = this;
    arena.free(this.index);
    this.index = await zeroedBlock(arena, 4 * slots);
    const scratch = arena.workspace.arena();
    await inSteps(arena, count, BATCH_ROWS, (from, to) => {
      scratch.reset();
      return add(from, to, scratch);
    });
    scratch.close();
  }

  protected async rebuildAsHash(keys: number, isText: boolean, nulls: number): Promise<void> {
    // While a table is small, growing it fourfold saves more time than it costs memory.
    const slots = 2 ** Math.ceil(Math.log2(Math.max(16, (keys < 2 ** 20 ? 4 : 2) * keys + 2)));
    this.mask = slots - 1;
    await this.rebuild(slots + 1, (from, to, scratch) => {
      const { numbers, newRows } = KeyIndex.answers(to - from, true, scratch);
      const { words, index, mask } = this;
      const flags = nulls && nulls + from;
      scratch.exports.numberWords(
        words.at(from),
        flags,
        to - from,
        isText,
        index,
        mask,
        words.address,
        from,
        numbers,
        newRows.rows,
      );
    });
  }
}
