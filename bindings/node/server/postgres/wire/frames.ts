// Cuts a stream of bytes into messages.
import { postgresError } from "../errors.ts";
import { Payload } from "./payload.ts";

const LENGTH_BYTES = 4;

export interface Message {
  /** A letter, or empty for the messages that open a connection, which have none. */
  type: string;
  payload: Payload;
}

export class FrameReader {
  /** How many bytes wait to be taken. */
  buffered = 0;
  #chunks: Buffer[] = [];

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.buffered += chunk.length;
  }

  /** The next message, if all of it has come. One of over `limit` bytes is refused by its header, before its body. */
  take(isTyped: boolean, limit: number): Message | undefined {
    const typeBytes = isTyped ? 1 : 0;
    if (this.buffered < typeBytes + LENGTH_BYTES) return undefined;
    const length = this.#front(typeBytes + LENGTH_BYTES).readUInt32BE(typeBytes);
    if (length < LENGTH_BYTES || length > limit) {
      throw postgresError("protocol_violation", `A message claims ${length} bytes. It must have 4 to ${limit}.`);
    }
    const end = typeBytes + length;
    if (this.buffered < end) return undefined;
    const bytes = this.#front(end);
    if (bytes.length > end) this.#chunks[0] = bytes.subarray(end);
    else this.#chunks.shift();
    this.buffered -= end;
    const payload = new Payload(bytes.subarray(typeBytes + LENGTH_BYTES, end));
    return { type: isTyped ? String.fromCharCode(bytes[0]) : "", payload };
  }

  /** The first chunk, joined with the others only if it is shorter than `length`. */
  #front(length: number): Buffer {
    if (this.#chunks[0].length < length) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0];
  }
}
