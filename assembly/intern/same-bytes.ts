/** The 16 bytes at `LEADING - n` keep a vector's first `n`. */
export const LEADING = memory.data<i64>([-1, -1, 0, 0], 16) + 16;

/** Whether `length` bytes are the same at two addresses. Reads up to 16 bytes past them. */
export function sameBytes(a: usize, b: usize, length: usize): bool {
  if (length <= 16) return !v128.any_true(v128.and(v128.xor(v128.load(a), v128.load(b)), v128.load(LEADING - length)));
  const last = length - 16;
  let difference = v128.xor(v128.load(a + last), v128.load(b + last));
  for (let at: usize = 0; at < last; at += 16) {
    difference = v128.or(difference, v128.xor(v128.load(a + at), v128.load(b + at)));
  }
  return !v128.any_true(difference);
}
