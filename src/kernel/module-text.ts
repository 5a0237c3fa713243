// WASM as text for a string literal. Its common bytes take one character, and the others a
// prefix too. Unlike base64, that keeps repeated code alike, so it gzips a quarter smaller.

/** Digits are the characters from "#" on, without the backslash. The two after the last digit are the prefixes. */
const FIRST = 35;
const BACKSLASH = 92;
const DIGITS = 88;

/** The bytes in the order of their digits: the usual opcodes, then the rest, of which the small ones are most used. */
const byteOrder = (): number[] => [
  ...new Set([
    ...Array.from("$(-/67:>@ABEFGIKMNOPS`adehijklnoqrstvy{|~\x7f\x80\x83\x84\x86\x88\xa7\xad\xfc\xfd\xfe\xff", (c) =>
      c.charCodeAt(0),
    ),
    ...Array(256).keys(),
  ]),
];

const characterOf = (digit: number): string => String.fromCharCode(FIRST + digit + (FIRST + digit < BACKSLASH ? 0 : 1));

export function moduleToText(bytes: Uint8Array): string {
  const prefixes = ["", characterOf(DIGITS), characterOf(DIGITS + 1)];
  const texts: string[] = [];
  for (const [i, byte] of byteOrder().entries())
    texts[byte] = prefixes[Math.floor(i / DIGITS)] + characterOf(i % DIGITS);
  return Array.from(bytes, (byte) => texts[byte]).join("");
}

export function moduleFromText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  const order = byteOrder();
  let length = 0;
  for (let i = 0, skipped = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const digit = code - FIRST - (code < BACKSLASH ? 0 : 1);
    if (digit < DIGITS) bytes[length++] = order[skipped + digit];
    skipped = digit < DIGITS ? 0 : (digit - DIGITS + 1) * DIGITS;
  }
  return bytes.subarray(0, length);
}
