/** The encoding that a byte-order mark or else `label` names, unless that is UTF-8. */
export function encodingOf([a, b, c]: Uint8Array, label?: string): string | undefined {
  if (a === 0xff && b === 0xfe) return "utf-16le";
  if (a === 0xfe && b === 0xff) return "utf-16be";
  if (!label || (a === 0xef && b === 0xbb && c === 0xbf)) return undefined;
  const { encoding } = new TextDecoder(label);
  return encoding === "utf-8" ? undefined : encoding;
}
