// A dictionary as one array of bytes; docs/format/dictionary.md has the table.
import { TriecubeError } from "../../errors.ts";
import { checksum } from "../../kernel/checksum.ts";
import { KEY_TYPES, type KeyType } from "../keys/types.ts";
import { LIMITS } from "../limits.ts";
import { type Forest, ForestBuilder } from "./forest.ts";
import { upgradedTrie } from "./format-1.ts";

/** "TCDI", read as a little-endian u32. */
const MAGIC = 0x49444354;
const VERSION = 2;
const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** Puts the header before `parts` and the checksum after them. Each part is preceded by its length. */
export function frame(magic: number, type: KeyType, parts: readonly Uint8Array[]): Uint8Array {
  const length = parts.reduce((sum, part) => sum + 4 + part.length, HEADER_BYTES + CHECKSUM_BYTES);
  if (length > LIMITS.arrayBytes) {
    throw new TriecubeError("LIMIT", `This dictionary's ${length} bytes do not fit one array. Use save(store, name).`);
  }
  const bytes = new Uint8Array(length);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, magic, true);
  view.setUint16(4, VERSION, true);
  view.setUint16(6, KEY_TYPES.indexOf(type), true);
  view.setUint32(8, parts.length, true);
  let at = HEADER_BYTES;
  for (const part of parts) {
    view.setUint32(at, part.length, true);
    bytes.set(part, at + 4);
    at += 4 + part.length;
  }
  view.setUint32(at, checksum(bytes.subarray(0, at)), true);
  return bytes;
}

/** The reverse of `frame`. The parts are views. `source` names the bytes in messages. */
export function unframe(magic: number, bytes: Uint8Array, source: string): { type: KeyType; parts: Uint8Array[] } {
  const refuse = (problem: string): never => {
    throw new TriecubeError(
      "CORRUPT",
      `${source} cannot be read as a dictionary: ${problem}. Restore it or build it again.`,
    );
  };
  const end = bytes.length - CHECKSUM_BYTES;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (end < HEADER_BYTES) refuse(`it has only ${bytes.length} bytes`);
  if (view.getUint32(0, true) !== magic) refuse("it is of another format");
  const version = view.getUint16(4, true);
  if (version > VERSION) {
    throw new TriecubeError(
      "NEWER_FORMAT",
      `${source} is a dictionary of format version ${version}, and this triecube reads up to ${VERSION}. Upgrade triecube.`,
    );
  }
  if (checksum(bytes.subarray(0, end)) !== view.getUint32(end, true))
    refuse("it is cut or altered, and fails its checksum");
  const type = KEY_TYPES[view.getUint16(6, true)] ?? refuse("its type of key is unknown");
  const parts: Uint8Array[] = [];
  let at = HEADER_BYTES;
  while (at + 4 <= end) {
    const start = at + 4;
    at = start + view.getUint32(at, true);
    parts.push(bytes.subarray(start, at));
  }
  if (at !== end || parts.length !== view.getUint32(8, true)) refuse("its lengths do not add up");
  return { type, parts };
}

export function forestToBytes(forest: Forest, type: KeyType): Uint8Array {
  return frame(MAGIC, type, [...forest.tries()]);
}

/** The tries of a dictionary, which are checked as they are added to a forest. */
export const triesFromBytes = (bytes: Uint8Array): ReturnType<typeof unframe> => unframe(MAGIC, bytes, "This input");

export function forestFromBytes(input: Uint8Array | ArrayBuffer): { forest: Forest; type: KeyType } {
  const bytes = input instanceof ArrayBuffer ? new Uint8Array(input) : input;
  if (!(bytes instanceof Uint8Array)) {
    throw new TriecubeError("INVALID_ARGUMENT", "Dictionary.fromBytes needs a Uint8Array. Pass what toBytes() gave.");
  }
  const { type, parts } = triesFromBytes(bytes);
  const builder = new ForestBuilder();
  for (const trie of parts) builder.addTrie(upgradedTrie(trie));
  return { forest: builder.finish(), type };
}
