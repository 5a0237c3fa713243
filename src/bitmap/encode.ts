import { uniteAll } from "./algebra.ts";
import { checkIterable, checkRange, isMember, refuseMember } from "./arguments.ts";
import { EMPTY, type Portable } from "./portable.ts";
import { workspace } from "./workspace.ts";

/** Values are encoded this many at a time, so that working memory is flat. */
const PIECE = 1 << 20;

function encodePiece(values: Uint32Array): Portable {
  const space = workspace();
  const bytes = 4 * values.length + 4;
  space.reserve(bytes, bytes);
  space.kernel.u32(space.scratch, values.length).set(values);
  return space.result(space.exports.encodeValues(space.scratch, values.length));
}

export function encodeRange(start: number, end: number): Portable {
  checkRange(start, end);
  if (start === end) return EMPTY;
  const space = workspace();
  return space.result(space.exports.encodeRange(start, end - 1));
}

/** Gathers values in any order into one bitmap. */
export class Collector {
  #pending = new Uint32Array(16);
  #count = 0;
  /** The union so far, then the parts that have come since. */
  #parts: Portable[] = [];
  #newBytes = 0;

  /** `value` must be a member. */
  add(value: number): void {
    if (this.#count === this.#pending.length) this.#makeRoom();
    this.#pending[this.#count++] = value;
  }

  addAll(values: Iterable<number>): void {
    if (values instanceof Uint32Array) {
      for (let at = 0; at < values.length; at += PIECE) this.addPart(encodePiece(values.subarray(at, at + PIECE)));
      return;
    }
    checkIterable("The list of members", values, "an array, a typed array or another iterable of numbers");
    // Indexing is several times faster than an iterator whose kind varies from call to call.
    if (Array.isArray(values) || ArrayBuffer.isView(values)) {
      const list = values as number[];
      for (let index = 0; index < list.length; index++) this.#addChecked(list[index], index);
    } else {
      let index = 0;
      for (const value of values) this.#addChecked(value, index++);
    }
  }

  addPart(part: Portable): void {
    this.#parts.push(part);
    this.#newBytes += part.length;
    // Waiting until the new parts outweigh the union keeps the total work linear.
    if (this.#newBytes > Math.max(PIECE, 2 * this.#parts[0].length)) this.#unite();
  }

  /** Returns all that was added, and starts afresh. */
  take(): Portable {
    this.#flush();
    this.#unite();
    return this.#parts.pop() as Portable;
  }

  #addChecked(value: number, index: number): void {
    if (!isMember(value)) refuseMember(`The member at index ${index}`, value);
    this.add(value);
  }

  #unite(): void {
    if (this.#parts.length !== 1) this.#parts = [uniteAll(this.#parts)];
    this.#newBytes = 0;
  }

  #flush(): void {
    if (this.#count > 0) this.addPart(encodePiece(this.#pending.subarray(0, this.#count)));
    this.#count = 0;
  }

  #makeRoom(): void {
    if (this.#count === PIECE) this.#flush();
    else {
      const larger = new Uint32Array(4 * this.#count);
      larger.set(this.#pending);
      this.#pending = larger;
    }
  }
}

/** Kept for its buffer. It is taken while in use, because the caller's iterator may make bitmaps too. */
let idle: Collector | undefined;

export function encodeValues(values: Iterable<number>): Portable {
  if (values instanceof Uint32Array && values.length <= PIECE) return values.length ? encodePiece(values) : EMPTY;
  const collector = idle ?? new Collector();
  idle = undefined;
  collector.addAll(values);
  const portable = collector.take();
  idle = collector;
  return portable;
}
