import { TriecubeError } from "../errors.ts";
import type { ContainerLayout } from "./layout.ts";
import type { Portable } from "./portable.ts";
import { workspace } from "./workspace.ts";

/** The values of one full container. Decoding this many at a time keeps them in the processor's cache. */
const WINDOW = 65536;

function allocateValues(size: number): Uint32Array<ArrayBuffer> {
  try {
    return new Uint32Array(size);
  } catch (cause) {
    const message = `This runtime has no room for an array of ${size} members. Iterate the bitmap, or take slices.`;
    throw new TriecubeError("LIMIT", message, { cause });
  }
}

export function decodeAll(portable: Portable, layout: ContainerLayout): Uint32Array<ArrayBuffer> {
  const values = allocateValues(portable.size);
  const space = workspace();
  const windowBytes = 4 * Math.min(portable.size, WINDOW) + 4;
  space.reserve(space.missing(portable) + windowBytes, portable.length + windowBytes);
  const address = space.load(portable);
  for (let first = 0, stop = 0, done = 0; first < layout.count; first = stop) {
    let count = 0;
    while (stop < layout.count && count + layout.cardinality(stop) <= WINDOW) count += layout.cardinality(stop++);
    space.exports.decode(address, first, stop, space.scratch);
    values.set(space.kernel.u32(space.scratch, count), done);
    done += count;
  }
  return values;
}

/** Copies in a container at a time, so that other work between two steps cannot make it copy the bitmap again. */
export class MemberIterator implements IterableIterator<number> {
  readonly #layout: ContainerLayout;
  #container = 0;
  #values = new Uint32Array(0);
  #count = 0;
  #next = 0;

  constructor(layout: ContainerLayout) {
    this.#layout = layout;
  }

  [Symbol.iterator](): this {
    return this;
  }

  next(): IteratorResult<number> {
    const done = this.#next === this.#count && !this.#refill();
    return { value: done ? undefined : this.#values[this.#next++], done } as IteratorResult<number>;
  }

  #refill(): boolean {
    const layout = this.#layout;
    if (this.#container === layout.count) return false;
    const index = this.#container++;
    const bytes = layout.containerBytes(index);
    const count = layout.cardinality(index);
    const space = workspace();
    const room = bytes.length + 4 * count + 24;
    space.reserve(room, room);
    const data = space.scratch + 4 * count + 16;
    space.kernel.bytes.set(bytes, data);
    space.exports.decodeLoose(layout.key(index), data, count, layout.runFlag(index), space.scratch);
    if (count > this.#values.length) this.#values = new Uint32Array(Math.min(2 * count, WINDOW));
    this.#values.set(space.kernel.u32(space.scratch, count));
    this.#count = count;
    this.#next = 0;
    return true;
  }
}
