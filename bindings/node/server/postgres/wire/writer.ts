const FIRST_CAPACITY = 1024;
/** The most bytes of UTF-8 for one unit of a JavaScript string. */
const BYTES_A_UNIT = 3;

/** ASCII up to this length is copied in less time than a call of the encoder takes. */
const SHORT_TEXT = 32;

/** Gathers messages in one buffer. */
export class MessageWriter {
  length = 0;
  #bytes = Buffer.allocUnsafe(FIRST_CAPACITY);

  /** A message whose fields `writeFields` writes. */
  message(type: string, writeFields?: () => void): this {
    const start = this.letter(type).reserveLength();
    writeFields?.();
    return this.setLength(start, true);
  }

  /** Leaves room for a length, and gives its place for `setLength`. */
  reserveLength(): number {
    return this.#claim(4);
  }

  /** A message's length counts its own four bytes, and a value's does not. */
  setLength(start: number, countsItself: boolean): this {
    this.#bytes.writeInt32BE(this.length - start - (countsItself ? 0 : 4), start);
    return this;
  }

  letter(letter: string): this {
    return this.byte(letter.charCodeAt(0));
  }

  byte(value: number): this {
    const at = this.#claim(1);
    this.#bytes[at] = value;
    return this;
  }

  /** Signed or not. */
  int16(value: number): this {
    const at = this.#claim(2);
    this.#bytes.writeUInt16BE(value & 0xffff, at);
    return this;
  }

  /** Signed or not. */
  int32(value: number): this {
    const at = this.#claim(4);
    this.#bytes.writeInt32BE(value | 0, at);
    return this;
  }

  int64(value: number | bigint): this {
    if (typeof value === "number") return this.int32(Math.floor(value / 2 ** 32)).int32(value);
    const at = this.#claim(8);
    this.#bytes.writeBigInt64BE(value, at);
    return this;
  }

  float64(value: number): this {
    const at = this.#claim(8);
    this.#bytes.writeDoubleBE(value, at);
    return this;
  }

  text(text: string): this {
    const at = this.#claim(text.length * BYTES_A_UNIT);
    const bytes = this.#bytes;
    let copied = 0;
    if (text.length <= SHORT_TEXT) {
      for (; copied < text.length && text.charCodeAt(copied) < 0x80; copied++)
        bytes[at + copied] = text.charCodeAt(copied);
    }
    this.length = at + (copied === text.length ? copied : bytes.write(text, at));
    return this;
  }

  /** Text that a zero byte ends, so it can hold none. */
  string(text: string): this {
    return this.text(text.replaceAll("\0", "\ufffd")).byte(0);
  }

  bytes(bytes: Uint8Array): this {
    const at = this.#claim(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** Items after their count. */
  list<Item>(items: readonly Item[], writeItem: (item: Item, index: number) => void): this {
    this.int16(items.length);
    items.forEach(writeItem);
    return this;
  }

  /** Hands over what was written, and starts afresh. */
  take(): Buffer {
    const written = this.#bytes.subarray(0, this.length);
    this.#bytes = Buffer.allocUnsafe(FIRST_CAPACITY);
    this.length = 0;
    return written;
  }

  /** It may replace the buffer, so call it before naming that. */
  #claim(length: number): number {
    const at = this.length;
    this.length += length;
    if (this.length > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.max(this.length, 2 * this.#bytes.length));
      this.#bytes.copy(larger, 0, 0, at);
      this.#bytes = larger;
    }
    return at;
  }
}
