import { postgresError } from "../errors.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const NULL_LENGTH = -1;

export function decodeText(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw postgresError("character_not_in_repertoire", "The text is not UTF-8. Set the client's encoding to UTF8.");
  }
}

const malformed = (): Error => postgresError("protocol_violation", "A message's fields do not fit its length.");

/** Reads the fields of one message in order. */
export class Payload {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  letter(): string {
    return String.fromCharCode(this.#bytes[this.#advance(1)]);
  }

  int16(): number {
    return this.#bytes.readInt16BE(this.#advance(2));
  }

  uint16(): number {
    return this.#bytes.readUInt16BE(this.#advance(2));
  }

  int32(): number {
    return this.#bytes.readInt32BE(this.#advance(4));
  }

  uint32(): number {
    return this.#bytes.readUInt32BE(this.#advance(4));
  }

  int64(): bigint {
    return this.#bytes.readBigInt64BE(this.#advance(8));
  }

  float32(): number {
    return this.#bytes.readFloatBE(this.#advance(4));
  }

  float64(): number {
    return this.#bytes.readDoubleBE(this.#advance(8));
  }

  /** Text up to a zero byte. */
  string(): string {
    const end = this.#bytes.indexOf(0, this.#at);
    if (end < 0) throw malformed();
    return decodeText(this.#bytes.subarray(this.#advance(end + 1 - this.#at), end));
  }

  /** Bytes after their length, as a copy that keeps no larger buffer alive. */
  value(): Uint8Array | null {
    const length = this.int32();
    return length === NULL_LENGTH ? null : new Uint8Array(this.#bytes.subarray(this.#advance(length), this.#at));
  }

  /** Items after their count. */
  list<Item>(readItem: () => Item): Item[] {
    return Array.from({ length: this.uint16() }, readItem);
  }

  rest(): Buffer {
    return this.#bytes.subarray(this.#advance(this.#bytes.length - this.#at));
  }

  /** Throws if anything is left. */
  end(): void {
    if (this.#at < this.#bytes.length) throw malformed();
  }

  #advance(length: number): number {
    if (length < 0 || this.#at + length > this.#bytes.length) throw malformed();
    this.#at += length;
    return this.#at - length;
  }
}
