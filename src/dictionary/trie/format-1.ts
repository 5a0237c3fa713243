// Turns a trie of format 1 into one of today. docs/format/dictionary.md has the old tables.
import { ColumnBuffer } from "../../kernel/utf8-column.ts";
import { LIMITS } from "../limits.ts";
import { firstKey, headerField, keyCount, longestKey, refuseTrie, TRIE_HEADER_BYTES, withTrieOf } from "./trie.ts";

const CODING = 12;
const LEVELS = 16;
const [PAIRS, POSITIONS] = [1, 2];
const [NIBBLES, BYTES] = [0, 1];
const HEADER_SIZES = [31, 45, 135];
/** Only a trie's last key brought its keys to this many bytes. */
const SEALED_AT = 2 ** 20;

function keysOf(trie: Uint8Array): ColumnBuffer | undefined {
  const [count, longest, coding] = [keyCount(trie), longestKey(trie), headerField(trie, CODING)];
  if (count < 1 || count > 2 ** 16 || longest > LIMITS.keyBytes || firstKey(trie).length > longest) return undefined;
  const table = TRIE_HEADER_BYTES + firstKey(trie).length;
  const keys = new ColumnBuffer(count, Math.min(count * longest, SEALED_AT + longest));
  const { bytes, offsets } = keys;
  bytes.set(firstKey(trie));
  keys.push(firstKey(trie).length);
  /** For each level, where its next tail is. */
  const tails: number[] = [];
  for (let rank = 1; rank < count; rank++) {
    const level = (31 - Math.clz32(rank & -rank)) >> 2;
    const slot = (rank >> (4 * level)) & 15;
    const reference = headerField(trie, headerField(trie, LEVELS + 4 * level) + 4 * (rank >> (4 * level + 4)));
    const node = reference >>> 2;
    const width = reference & 3;
    let depth = headerField(trie, node + 11 + 4 * slot);
    let size = headerField(trie, node + 71 + 4 * slot);
    if (width <= BYTES) {
      depth = width === NIBBLES ? trie[node + 15] + (trie[node + 15 + slot] & 15) : trie[node + 14 + slot];
      size = width === NIBBLES ? trie[node + 15 + slot] >> 4 : trie[node + 29 + slot];
    }
    let tail = slot === 1 ? node + HEADER_SIZES[width] : tails[level];
    tails[level] = tail + size;
    const start = offsets[rank];
    if (!(depth < longest && tail + size <= trie.length && start < SEALED_AT)) return undefined;
    let end = start;
    for (let from = offsets[rank - (1 << (4 * level))]; end < start + depth; ) bytes[end++] = bytes[from++];
    bytes[end++] = trie[node + slot - 1];
    for (let bit = 0; coding === POSITIONS && end < start + longest; ) {
      const entry = headerField(trie, table + 4 * (end - start));
      const index = (headerField(trie, tail + (bit >> 3)) >> (bit & 7)) & ((1 << (entry >>> 16)) - 1);
      bytes[end++] = trie[table + (entry & 0xffff) + index];
      bit += entry >>> 16;
    }
    for (; coding !== POSITIONS && size > 0; size--) {
      const code = trie[tail++];
      const first = coding === PAIRS ? trie[table + 2 * code] : code;
      bytes[end++] = first;
      if (first !== code) bytes[end++] = trie[table + 2 * code + 1];
    }
    if (end > start + longest) return undefined;
    keys.push(end);
  }
  return keys;
}

/** The trie itself, unless it is of format 1. */
export function upgradedTrie(trie: Uint8Array): Uint8Array {
  if (headerField(trie, CODING) > POSITIONS) return trie;
  return withTrieOf([(keysOf(trie) ?? refuseTrie()).column], (bytes) => bytes.slice());
}
