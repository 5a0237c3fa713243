// Text in encodings other than UTF-8. Node's own TextDecoder departs from the Encoding Standard, so a library decodes.
import { TriecubeError } from "../../errors.ts";
import type { Chunks } from "./inputs.ts";

/** In a browser this is the browser's own decoder. */
const loadDecoders = () => import("@exodus/bytes/encoding-browser.js");

/** The encoding that a byte-order mark names. */
export function markedEncoding([a, b, c]: Uint8Array): string | undefined {
  if (a === 0xff && b === 0xfe) return "utf-16le";
  if (a === 0xfe && b === 0xff) return "utf-16be";
  return a === 0xef && b === 0xbb && c === 0xbf ? "utf-8" : undefined;
}

/** The standard's name for an encoding's label. */
export async function encodingNamed(label: string): Promise<string> {
  const name = (await loadDecoders()).normalizeEncoding(label);
  if (name && name !== "replacement") return name;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `The encoding ${JSON.stringify(label)} is not one that the web knows, such as utf-8, gbk, shift_jis or windows-1252.`,
  );
}

/** Text as UTF-8. What is invalid in its own encoding stays invalid, so that a scanner reports it on its line. */
export async function* transcoded(chunks: Chunks, encoding: string): Chunks {
  const { TextDecoder } = await loadDecoders();
  const lenient = new TextDecoder(encoding);
  const strict = new TextDecoder(encoding, { fatal: true });
  let isValid = true;
  const encode = (chunk?: Uint8Array) => {
    const options = { stream: chunk !== undefined };
    try {
      if (isValid) strict.decode(chunk, options);
    } catch {
      isValid = false;
    }
    const bytes = new TextEncoder().encode(lenient.decode(chunk, options));
    if (isValid) return bytes;
    // Spoils each replacement character, EF BF BD.
    for (let at = bytes.indexOf(0xef); at >= 0; at = bytes.indexOf(0xef, at + 1)) {
      if (bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd) bytes[at] = 0xff;
    }
    return bytes;
  };
  for await (const chunk of chunks) yield encode(chunk);
  yield encode();
}
