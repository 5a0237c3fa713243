import { TriecubeError } from "../errors.ts";

/** The most UTF-8 bytes that one UTF-16 unit of a string takes. */
export const MAX_BYTES_PER_UNIT = 3;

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

/**
 * Writes `text` at `start`, where there must be room, and gives its end. `TextEncoder` would replace lone surrogates,
 * making different keys equal, and one call of it costs more than this loop does on a whole key.
 */
export function writeUtf8(text: string, bytes: Uint8Array, start: number): number {
  let at = start;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) {
      bytes[at++] = unit;
      continue;
    }
    let point = unit;
    if (unit < 0x800) {
      bytes[at++] = 0xc0 | (unit >> 6);
    } else {
      if ((unit & 0xf800) === 0xd800) {
        point = pairAt(text, i++);
        bytes[at++] = 0xf0 | (point >> 18);
        bytes[at++] = 0x80 | ((point >> 12) & 63);
      } else {
        bytes[at++] = 0xe0 | (unit >> 12);
      }
      bytes[at++] = 0x80 | ((point >> 6) & 63);
    }
    bytes[at++] = 0x80 | (point & 63);
  }
  return at;
}

function pairAt(text: string, index: number): number {
  const point = text.codePointAt(index) as number;
  if (point > 0xffff) return point;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${describeValue(text)} has a lone surrogate at index ${index}, which UTF-8 cannot hold. Repair the string or leave it out.`,
  );
}

export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    throw new TriecubeError("INVALID_INPUT", "Some bytes are not valid UTF-8. Convert the text to UTF-8.", { cause });
  }
}

export function readUtf8(bytes: Uint8Array, start: number, end: number): string {
  return decodeUtf8(bytes.subarray(start, end));
}
