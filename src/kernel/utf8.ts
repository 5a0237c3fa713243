import { TriecubeError } from "../errors.ts";

/** The most UTF-8 bytes that one UTF-16 unit of a string takes. */
export const MAX_BYTES_PER_UNIT = 3;

/** Up to this many units or bytes, a loop is quicker than a call of the encoder or decoder. */
const SHORT_TEXT = 16;
/** Likewise for text that is not ASCII, which after the encoder must be searched for lone surrogates. */
const LOOPED_UNITS = 64;

const encoder = /* @__PURE__ */ new TextEncoder();
// A leading U+FEFF is part of a value, not a byte-order mark.
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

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

/** Writes a short text at `start`, and gives its end, or -1 at a surrogate. */
function writeUnits(text: string, bytes: Uint8Array, start: number): number {
  let at = start;
  for (let i = 0; i < text.length; i++) {
    // Strings have many inner forms, so looking the method up on each is slow. So is keeping it in a variable.
    const unit = String.prototype.charCodeAt.call(text, i);
    if (unit < 0x80) {
      bytes[at++] = unit;
      continue;
    }
    if (unit < 0x800) {
      bytes[at++] = 0xc0 | (unit >> 6);
    } else {
      if (unit >> 11 === 0x1b) return -1;
      bytes[at++] = 0xe0 | (unit >> 12);
      bytes[at++] = 0x80 | ((unit >> 6) & 63);
    }
    bytes[at++] = 0x80 | (unit & 63);
  }
  return at;
}

/** Like `encodeUtf8` for one key, but refuses a lone surrogate, which would make different keys equal. */
export function writeUtf8(text: string, bytes: Uint8Array, start: number): number {
  const { length } = text;
  if (length <= SHORT_TEXT || (length <= LOOPED_UNITS && String.prototype.charCodeAt.call(text, 0) >= 0x80)) {
    const end = writeUnits(text, bytes, start);
    if (end >= 0) return end;
  }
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
/** On text that is not ASCII, a loop is quicker than the decoder. This many bytes bound the lists of arguments. */
const LOOPED_BYTES = 512;
const decodedUnits = /* @__PURE__ */ new Uint16Array(LOOPED_BYTES);

/** Decodes one key that is known to be valid. */
export function readUtf8(bytes: Uint8Array): string {
  const { length } = bytes;
  if (length > SHORT_TEXT && (length > LOOPED_BYTES || (bytes[0] | bytes[length - 1]) < 0x80)) return decodeUtf8(bytes);
  let count = 0;
  for (let at = 0; at < length; count++) {
    const lead = bytes[at++];
    if (lead < 0x80) decodedUnits[count] = lead;
    else if (lead < 0xe0) decodedUnits[count] = ((lead & 31) << 6) | (bytes[at++] & 63);
    else if (lead < 0xf0) decodedUnits[count] = (lead << 12) | ((bytes[at++] & 63) << 6) | (bytes[at++] & 63);
    else return decodeUtf8(bytes);
  }
  unitLists[count] ??= new Array<number>(count).fill(0);
  const units = unitLists[count];
  for (let i = 0; i < count; i++) units[i] = decodedUnits[i];
  return String.fromCharCode.apply(null, units);
}
