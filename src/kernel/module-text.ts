// WASM as text for a string literal. Its common bytes, which are the small ones, take one character, and the others a
// prefix too. Unlike base64, that keeps repeated code alike, so it gzips a quarter smaller.

/** Digits are the characters from "#" on, without the backslash. The two after the last digit are the prefixes. */
const FIRST = 35;
const BACKSLASH = 92;
const DIGITS = 88;

const characterOf = (digit: number): string => String.fromCharCode(FIRST + digit + (FIRST + digit < BACKSLASH ? 0 : 1));

export function moduleToText(bytes: Uint8Array): string {
  const prefixes = ["", characterOf(DIGITS), characterOf(DIGITS + 1)];
  return Array.from(bytes, (byte) => prefixes[Math.floor(byte / DIGITS)] + characterOf(byte % DIGITS)).join("");
}

export function moduleFromText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const digit = code - FIRST - (code < BACKSLASH ? 0 : 1);
    if (digit < DIGITS) bytes[length++] += digit;
    else bytes[length] = (digit - DIGITS + 1) * DIGITS;
  }
  return bytes.subarray(0, length);
}
