import { TriecubeError } from "../errors.ts";

/** The most UTF-8 bytes that one UTF-16 unit of a string takes. */
export const MAX_BYTES_PER_UNIT = 3;

/** Up to this many units or bytes, a loop is quicker than a call of the encoder or decoder. */
const SHORT_TEXT = 16;

const encoder = /* @__PURE__ */ new TextEncoder();
// A leading U+FEFF is part of a value, not a byte-order mark.
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Strings have many inner forms, so looking the method up on each is slow. */
const charCodeAt = String.prototype.charCodeAt;

/** A short rendering of any value, for messages. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "object" && value !== null) return Object.prototype.toString.call(value);
  return typeof value === "bigint" ? `${value}n` : String(value);
}

export function requireString(value: unknown): string {
  if (typeof value === "string") return value;
  throw new TriecubeError("INVALID_ARGUMENT", `${describeValue(value)} is not a string. Convert it or leave it out.`);
}

export function requireWellFormed(text: string): void {
  if (text.isWellFormed()) return;
  const index = text.search(/\p{Surrogate}/u);
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${describeValue(text)} has a lone surrogate at index ${index}, which UTF-8 cannot hold. Repair the string or leave it out.`,
  );
}

/** Writes `text` at `start`, where there must be room, and gives its end. A lone surrogate becomes U+FFFD. */
export function encodeUtf8(text: string, bytes: Uint8Array, start: number): number {
  // Making a view takes as long as encoding a key. Node 20 needs one where the array is 2 GiB or more.
  const target =
    start === 0 && bytes.length < 2 ** 31 ? bytes : bytes.subarray(start, start + text.length * MAX_BYTES_PER_UNIT);
  return start + encoder.encodeInto(text, target).written;
}

/** Like `encodeUtf8` for one key, but refuses a lone surrogate, which would make different keys equal. */
export function writeUtf8(text: string, bytes: Uint8Array, start: number): number {
  const { length } = text;
  let at = start;
  let done = 0;
  for (; done < length && length <= SHORT_TEXT; done++) {
    const unit = charCodeAt.call(text, done);
    if (unit < 0x80) {
      bytes[at++] = unit;
    } else if (unit >= 0x800 && unit < 0xd800) {
      bytes[at++] = 0xe0 | (unit >> 12);
      bytes[at++] = 0x80 | ((unit >> 6) & 63);
      bytes[at++] = 0x80 | (unit & 63);
    } else {
      break;
    }
  }
  if (done === length) return at;
  const end = encodeUtf8(text, bytes, start);
  if (end - start > length) requireWellFormed(text);
  return end;
}

export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    throw new TriecubeError("INVALID_INPUT", "Some bytes are not valid UTF-8. Convert the text to UTF-8.", { cause });
  }
}

/** One array for each number of units that `readUtf8` passes as arguments. */
const unitLists: number[][] = [];

/** Decodes one key that is known to be valid. */
export function readUtf8(bytes: Uint8Array, start: number, end: number): string {
  let count = 0;
  let at = start;
  // Only characters of one and of three bytes, which are the common ones, are decoded here.
  for (; at < end && end - start <= SHORT_TEXT; count++) {
    const lead = bytes[at];
    if (lead < 0x80) at += 1;
    else if (lead >> 4 === 0xe) at += 3;
    else break;
  }
  if (at !== end) return decodeUtf8(bytes.subarray(start, end));
  unitLists[count] ??= new Array<number>(count).fill(0);
  const units = unitLists[count];
  at = start;
  for (let i = 0; i < count; i++) {
    const lead = bytes[at++];
    units[i] = lead < 0x80 ? lead : ((lead & 15) << 12) | ((bytes[at++] & 63) << 6) | (bytes[at++] & 63);
  }
  return String.fromCharCode.apply(null, units);
}
