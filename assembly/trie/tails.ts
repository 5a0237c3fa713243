// Reads tails, which a trie stores in one of three codings.
import { CODING, LONGEST, Trie } from "./layout";

/** Bytes as they are. */
export const PLAIN: u32 = 0;
/** Byte values that no tail uses stand for frequent pairs of bytes. The table has each code's bytes as a u16. */
export const PAIRS: u32 = 1;
/**
 * For keys of one length: each byte is its index in its position's alphabet, in as few bits as that takes. The table
 * has, for each position, the u16 offset of its alphabet and its u16 number of bits.
 */
export const POSITIONS: u32 = 2;

// The low bits of a comparison's outcome. Neither is set if the query is the smaller.
export const EQUAL: u32 = 1;
export const GREATER: u32 = 2;

export const PAIRS_TABLE_SIZE: u32 = 512;
export const MAX_POSITIONS: u32 = 128;

/** The table of pairs in which every code stands for itself. */
export const PLAIN_TABLE: usize = memory.data(PAIRS_TABLE_SIZE);
for (let code: u32 = 0; code < 256; code++) store<u16>(PLAIN_TABLE + (code << 1), code);

export class Tails {
  @inline static table(trie: usize): usize {
    return load<u32>(trie, CODING) == PLAIN ? PLAIN_TABLE : Trie.table(trie);
  }

  /** A pair never starts with its own code, because that value is in no tail. */
  @inline static symbolLength(code: u32, symbol: u32): u32 {
    return 1 + u32((symbol & 0xff) != code);
  }

  @inline static packedByte(table: usize, entry: u32, tail: usize, bit: u32): u32 {
    const index = (u32(load<u16>(tail + (bit >> 3))) >> (bit & 7)) & ((1 << (entry >> 16)) - 1);
    return load<u8>(table + (entry & 0xffff) + index);
  }

  /** Packs how many bytes a query shares with a key, above two bits that say how they are ordered. */
  @inline static outcome(common: u32, query: usize, length: u32, keyByte: i32): u32 {
    const queryByte = select<i32>(load<u8>(query + common), -1, common < length);
    return (common << 2) | (u32(queryByte >= keyByte) + u32(queryByte > keyByte));
  }

  /** Compares a query, from `depth` on, with the tail that begins there. Gives an `outcome`. */
  @inline static compare(trie: usize, tail: usize, size: u32, depth: u32, query: usize, length: u32): u32 {
    const table = Tails.table(trie);
    let keyByte: i32 = -1;
    let at = depth;
    if (load<u32>(trie, CODING) == POSITIONS) {
      const end = load<u32>(trie, LONGEST);
      for (let bit: u32 = 0; at < end; at++) {
        const entry = load<u32>(table + (at << 2));
        const byte = Tails.packedByte(table, entry, tail, bit);
        if (at == length || byte != load<u8>(query + at)) {
          keyByte = byte;
          break;
        }
        bit += entry >> 16;
      }
    } else {
      for (let next = tail; next < tail + size; next++) {
        const code: u32 = load<u8>(next);
        const symbol: u32 = load<u16>(table + (code << 1));
        const symbolLength = Tails.symbolLength(code, symbol);
        const agreed = min(ctz(symbol ^ load<u16>(query + at)) >> 3, length - at);
        if (agreed < symbolLength) {
          keyByte = (symbol >> (agreed << 3)) & 0xff;
          at += agreed;
          break;
        }
        at += symbolLength;
      }
    }
    return Tails.outcome(at, query, length, keyByte);
  }

  /** Writes a tail into `key` from `depth` up to `limit` at most, and one byte may spill. Gives where it stopped. */
  @inline static read(trie: usize, tail: usize, size: u32, depth: u32, key: usize, limit: u32): u32 {
    const table = Tails.table(trie);
    let at = depth;
    if (load<u32>(trie, CODING) == POSITIONS) {
      for (let bit: u32 = 0; at < limit; at++) {
        const entry = load<u32>(table + (at << 2));
        store<u8>(key + at, Tails.packedByte(table, entry, tail, bit));
        bit += entry >> 16;
      }
    } else {
      for (let next = tail; next < tail + size && at < limit; next++) {
        const code: u32 = load<u8>(next);
        const symbol: u32 = load<u16>(table + (code << 1));
        store<u16>(key + at, symbol);
        at += Tails.symbolLength(code, symbol);
      }
    }
    return min(at, limit);
  }
}
