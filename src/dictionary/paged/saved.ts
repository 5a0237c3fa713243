// A saved dictionary is a folder of forest files, and a small root file that lists them and is written last.
import { TriecubeError } from "../../errors.ts";
import { decodeUtf8 } from "../../kernel/utf8.ts";
import { encodeStrings } from "../../kernel/utf8-column.ts";
import { damagedFile } from "../../store/file-errors.ts";
import { inParallel } from "../../store/in-parallel.ts";
import { toHex } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import { compareKeys } from "../keys/sort.ts";
import type { KeyType } from "../keys/types.ts";
import type { Forest } from "../trie/forest.ts";
import { frame, unframe } from "../trie/serialize.ts";
import { type ForestPart, ForestWriter } from "./forest-file.ts";

/** "TCDS", read as a little-endian u32. */
const MAGIC = 0x53444354;
const MAX_NAME_BYTES = 120;

/** The name is written in hexadecimal, so that any text is safe in any store. */
function folderOf(name: string): string {
  const { bytes } = encodeStrings([name]);
  if (bytes.length > 0 && bytes.length <= MAX_NAME_BYTES) return `saved-dictionaries/${toHex(bytes)}`;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `A dictionary's name takes 1 to ${MAX_NAME_BYTES} bytes. Choose another.`,
  );
}

const rootOf = (name: string): string => `${folderOf(name)}/root.tcd`;

export async function saveForest(store: Store, name: string, forest: Forest, type: KeyType): Promise<void> {
  if ((await store.size(rootOf(name))) === undefined) {
    const writer = new ForestWriter(store, folderOf(name));
    for (const trie of forest.tries()) await writer.addTrie(trie);
    const parts = await writer.finish();
    const root = frame(MAGIC, type, [encodeStrings([JSON.stringify(parts)]).bytes]);
    if (await store.create(rootOf(name), [root])) return;
    // A retried request may have met the file that its first try made.
    const found = await store.read(rootOf(name));
    if (found && compareKeys(found, root) === 0) return;
    await inParallel(parts, (part) => store.delete(part.path));
  }
  throw new TriecubeError(
    "CONFLICT",
    `${store.location} already has a dictionary named ${JSON.stringify(name)}. Choose another name, or call Dictionary.remove first.`,
  );
}

export async function readSaved(store: Store, name: string): Promise<{ type: KeyType; parts: ForestPart[] }> {
  const path = rootOf(name);
  const bytes = await store.read(path);
  if (!bytes) {
    throw new TriecubeError(
      "NOT_FOUND",
      `${store.location} has no saved dictionary named ${JSON.stringify(name)}. Check the name, or save one first.`,
    );
  }
  const { type, parts } = unframe(MAGIC, bytes, `${store.location}/${path}`);
  try {
    return { type, parts: [...JSON.parse(decodeUtf8(parts[0]))] };
  } catch {
    throw damagedFile(store, path, "it holds no list of files");
  }
}

export async function removeSaved(store: Store, name: string): Promise<void> {
  const files = await store.list(`${folderOf(name)}/`);
  await store.delete(rootOf(name));
  await inParallel(files, (file) => store.delete(file.path));
}
