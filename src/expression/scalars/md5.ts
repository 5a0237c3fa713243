// MD5, after RFC 1321. Web Crypto lacks it, and dbt's keys, Looker's sums and hashed buckets all use it.
const SHIFTS = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21];
const SINES = Int32Array.from({ length: 64 }, (_, i) => Math.floor(Math.abs(Math.sin(i + 1)) * 2 ** 32));
/** Step `i` of a round reads the word `(stride * i + first) % 16`. */
const STRIDES = [1, 5, 3, 7];
const FIRSTS = [0, 1, 5, 0];
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

const encoder = new TextEncoder();
/** Saves short texts an allocation each. */
const sharedBytes = new Uint8Array(1024);

function mix(round: number, b: number, c: number, d: number): number {
  if (round === 0) return (b & c) | (~b & d);
  if (round === 1) return (d & b) | (~d & c);
  return round === 2 ? b ^ c ^ d : c ^ (b | ~d);
}

export function md5(text: string): string {
  const room = 3 * text.length + 72;
  const bytes = room <= sharedBytes.length ? sharedBytes : new Uint8Array(room);
  const { written } = encoder.encodeInto(text, bytes);
  const end = 64 * Math.ceil((written + 9) / 64);
  const words = new DataView(bytes.buffer);
  bytes.fill(0, written, end)[written] = 0x80;
  words.setBigUint64(end - 8, BigInt(8 * written), true);
  let state = [0x67452301, 0xefcdab89 | 0, 0x98badcfe | 0, 0x10325476];
  for (let block = 0; block < end; block += 64) {
    let [a, b, c, d] = state;
    for (let i = 0; i < 64; i++) {
      const round = i >> 4;
      const word = words.getInt32(block + 4 * ((STRIDES[round] * i + FIRSTS[round]) & 15), true);
      const sum = (a + mix(round, b, c, d) + SINES[i] + word) | 0;
      const shift = SHIFTS[4 * round + (i & 3)];
      a = d;
      d = c;
      c = b;
      b = (b + ((sum << shift) | (sum >>> (32 - shift)))) | 0;
    }
    state = [a, b, c, d].map((word, i) => (word + state[i]) | 0);
  }
  return state
    .map((word) => HEX[word & 255] + HEX[(word >> 8) & 255] + HEX[(word >> 16) & 255] + HEX[word >>> 24])
    .join("");
}
