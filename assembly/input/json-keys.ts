// The keys that a JSON scanner has met, as a tree: a key is its name and the key of the object that holds it.
import { Interner, SPAN, setSpan } from "../intern/interner";
import { allocateZeroed, release, resize } from "../memory";

/** How a key's values are read. src/input/formats/json/paths.ts has the same list. */
export enum Form {
  Plain,
  /** A number, even in quotes. */
  Number,
  /** Milliseconds since 1970, unless it is a date already. */
  Milliseconds,
}

/** Marks the parent of a key that names a record in a list of keys and values. */
export const IN_PAIRS: u32 = 1 << 31;
/** A name is stored after its parent's code. */
const PARENT_BYTES: usize = 4;
const NAME_SPAN = memory.data(16, 8);

/** JavaScript sets the first two fields, and reads the next two. */
@unmanaged
export class Key {
  /** The batch's column that takes its values, or -1. */
  column: i32;
  form: Form;
  /** How many rows have given it a value other than null or an object. */
  rows: u32;
  isObject: u32;
  lastRow: u32;
  /** The key that followed it last time, and the one that its object started with. These are tried first. */
  next: u32;
  first: u32;
  /** Where its name lies among the names, as it is written, with its quotes. */
  start: u32;
  length: u32;
}

@unmanaged
export class KeyTree {
  // JavaScript reads the first two fields.
  names: Interner;
  /** A `Key` for each code. Key 0 stands for the row. */
  keys: usize;
  private capacity: u32;
  private scratch: usize;
  private scratchBytes: usize;

  static create(): KeyTree {
    const tree = changetype<KeyTree>(allocateZeroed(offsetof<KeyTree>()));
    tree.names = Interner.create();
    tree.add(0, 0);
    return tree;
  }

  destroy(): void {
    this.names.destroy();
    release(this.keys);
    release(this.scratch);
    release(changetype<usize>(this));
  }

  /** Valid until the next `find`. */
  @inline
  key(code: u32): Key {
    return changetype<Key>(this.keys + usize(code) * offsetof<Key>());
  }

  /** The code of the key that is written from `at` to `end` inside `parent`. A new one has no column. */
  find(parent: u32, at: usize, end: usize): u32 {
    const length = PARENT_BYTES + end - at;
    if (length > this.scratchBytes) {
      this.scratchBytes = length * 2;
      this.scratch = resize(this.scratch, this.scratchBytes);
    }
    store<u32>(this.scratch, parent);
    for (let i: usize = 0; i < end - at; i += 16) v128.store(this.scratch + i, v128.load(at + i), PARENT_BYTES);
    const known = this.names.count;
    setSpan(NAME_SPAN, this.scratch, length);
    this.names.internSpans(NAME_SPAN, 1, NAME_SPAN + SPAN);
    const code = load<u32>(NAME_SPAN + SPAN);
    if (code > known) this.add(code, u32(end - at));
    return code;
  }

  private add(code: u32, length: u32): void {
    if (code == this.capacity) {
      this.capacity = code * 2 + 64;
      this.keys = resize(this.keys, usize(this.capacity) * offsetof<Key>());
    }
    const key = this.key(code);
    memory.fill(changetype<usize>(key), 0, offsetof<Key>());
    key.column = -1;
    key.start = u32(this.names.byteLength) - length;
    key.length = length;
  }
}
