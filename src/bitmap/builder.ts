import { isMember, refuseMember } from "./arguments.ts";
import { Bitmap } from "./bitmap.ts";
import { Collector, encodeRange, encodeValues } from "./encode.ts";

/** Gathers members in any order, in memory that follows the size of the result. A call that throws adds nothing. */
export class BitmapBuilder {
  readonly #collector = new Collector();

  /** Adds one 32-bit unsigned integer. */
  add(value: number): this {
    if (!isMember(value)) refuseMember("The member to add", value);
    this.#collector.add(value);
    return this;
  }

  /** Adds every value of an iterable or typed array. */
  addMany(values: Iterable<number>): this {
    this.#collector.addPart(encodeValues(values));
    return this;
  }

  /** Adds the integers from `start` up to, but not including, `end`. */
  addRange(start: number, end: number): this {
    this.#collector.addPart(encodeRange(start, end));
    return this;
  }

  /** The set of everything added so far. The builder keeps it, and can take more. */
  finish(): Bitmap {
    const portable = this.#collector.take();
    this.#collector.addPart(portable);
    return new Bitmap(portable);
  }
}
