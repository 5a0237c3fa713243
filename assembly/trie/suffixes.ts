// A key's suffix is its bytes from its depth on. It is stored as codes, each a byte itself or the number of a symbol.
import { Keys } from "../sort/keys";
import { CODING, SYMBOLS, Trie } from "./layout";
import { Node } from "./node";

/** A symbol is a u32: up to three bytes, and their number of bits. */
export const MAX_SYMBOL_BITS: u32 = 24;
/** The code whose symbol is empty. The others are in the order of their symbols' first bytes. */
export const NO_CODE: u32 = 255;
/** After the symbols comes, for each byte value and for 256, the first code that begins with no smaller a byte. */
export const FIRST_CODES: usize = 1024;
export const SYMBOLS_TABLE_SIZE: u32 = 1024 + 257;

const PLAIN_FIRST_CODES = memory.data(257);
for (let byte: u32 = 0; byte < 256; byte++) store<u8>(PLAIN_FIRST_CODES + byte, byte);

// The low bits of a comparison's outcome. Neither is set if the query is the smaller.
export const EQUAL: u32 = 1;
export const GREATER: u32 = 2;

export class Suffixes {
  /** The table of symbols, or 0 if codes are bytes. */
  @inline static symbols(trie: usize): usize {
    return load<u32>(trie, CODING) == SYMBOLS ? Trie.table(trie) : 0;
  }

  @inline static firstCodes(symbols: usize): usize {
    return symbols ? symbols + FIRST_CODES : PLAIN_FIRST_CODES;
  }

  /** Packs how many bytes a query shares with a key, above two bits that say how they are ordered. */
  @inline static outcome(common: u32, query: usize, length: u32, keyByte: u32, keyGoesOn: bool): u32 {
    // Each byte is counted from 1, and the end of a key is 0.
    const ours = (u32(load<u8>(query + common)) + 1) & -u32(common < length);
    const theirs = (keyByte + 1) & -u32(keyGoesOn);
    return (common << 2) | (u32(ours >= theirs) + u32(ours > theirs));
  }

  /** Compares a query with a key whose bytes from `depth` up to `keyLength` are at `key + depth`. Gives an `outcome`. */
  @inline static compareBytes(key: usize, keyLength: u32, depth: u32, query: usize, length: u32): u32 {
    const common = depth + Keys.commonPrefix(query + depth, key + depth, min(length, keyLength) - depth);
    return Suffixes.outcome(common, query, length, load<u8>(key + common), common < keyLength);
  }

  /** Compares a query with a slot's key, which it is known to match up to and including the byte at `depth`. */
  @inline static compare(
    symbols: usize,
    node: usize,
    form: u32,
    slot: u32,
    depth: u32,
    query: usize,
    length: u32,
  ): u32 {
    let next = Node.tail(node, form, slot);
    const end = next + Node.tailSize(node, form, slot);
    if (!symbols) return Suffixes.compareBytes(next - depth - 1, depth + 1 + end - next, depth + 1, query, length);
    // Two codes at a time, since most suffixes then end the loop at once, as the processor predicts.
    let code: u32 = load<u8>(node + slot);
    let at = depth;
    let bytes: u64;
    let bits: u32;
    let differing: u64;
    while (true) {
      const first = load<u32>(symbols + (code << 2));
      const second = load<u32>(symbols + (u32(load<u8>(next)) << 2)) & -u32(next < end);
      bytes = u64(first & 0xffffff) | (u64(second & 0xffffff) << u64(first >> 24));
      bits = (first >> 24) + (second >> 24);
      differing = bytes ^ load<u64>(query + at);
      next += 2;
      if (next > end || differing << u64(-bits) || at + (bits >> 3) > length) break;
      at += bits >> 3;
      code = load<u8>(next - 1);
    }
    const agreed = min(min(u32(ctz(differing)), bits) >> 3, length - at);
    return Suffixes.outcome(at + agreed, query, length, u32(bytes >> u64(agreed << 3)) & 0xff, agreed < bits >> 3);
  }

  /** Writes a slot's suffix into `key`, up to `limit` at least, and 16 bytes may spill. Gives where it stopped. */
  @inline static read(symbols: usize, node: usize, form: u32, slot: u32, key: usize, limit: u32): u32 {
    let at = Node.depth(node, form, slot);
    let next = Node.tail(node, form, slot);
    let left: i32 = Node.tailSize(node, form, slot);
    if (!symbols) {
      store<u8>(key + at, load<u8>(node + slot));
      Keys.copy(key + at + 1, next, max<i32>(min<i32>(left, limit - at - 1), 0));
      return at + 1 + left;
    }
    let codes = (load<u32>(next) << 8) | load<u8>(node + slot);
    do {
      codes |= 0xffffff00 << (min(left, 3) << 3);
      at = Suffixes.write(symbols, codes & 0xff, key, at);
      at = Suffixes.write(symbols, (codes >> 8) & 0xff, key, at);
      at = Suffixes.write(symbols, (codes >> 16) & 0xff, key, at);
      at = Suffixes.write(symbols, codes >> 24, key, at);
      codes = load<u32>(next, 3);
      next += 4;
      left -= 4;
    } while (u32(left >= 0) & u32(at < limit));
    return at;
  }

  @inline static write(symbols: usize, code: u32, key: usize, at: u32): u32 {
    const symbol = load<u32>(symbols + (code << 2));
    store<u32>(key + at, symbol);
    return at + (symbol >> 27);
  }
}
