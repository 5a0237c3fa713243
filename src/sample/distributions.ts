// Seeded randomness for synthetic data.

/** A bijective 32-bit mixer (MurmurHash3's finalizer). */
function mix(value: number): number {
  let x = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

export const toUnit = (uint32: number): number => uint32 / 2 ** 32;

/** Gives a function that draws uniform numbers in [0, 1). */
export function randomStream(seed: number): () => number {
  let state = mix(seed);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    return toUnit(mix(state));
  };
}

/** Gives a function from a user's number to a fixed 32-bit value, different for every user. */
export function userTrait(random: () => number): (user: number) => number {
  const inner = (random() * 2 ** 32) | 0;
  const outer = (random() * 2 ** 32) | 0;
  return (user) => mix(mix(user ^ inner) ^ outer);
}

/** Gives a function from a number in [0, 1) to an index, in proportion to the weights. */
export function weightedPicker(weights: number[]): (unit: number) => number {
  const total = weights.reduce((a, b) => a + b);
  const table = new Uint16Array(1 << 14);
  let sum = 0;
  weights.forEach((weight, index) => {
    table.fill(index, Math.round((sum / total) * table.length));
    sum += weight;
  });
  return (unit) => table[Math.floor(unit * table.length)];
}

export const zipf = (count: number, exponent: number): number[] =>
  Array.from({ length: count }, (_, i) => (i + 1) ** -exponent);

/** Splits `total` into integers in proportion to the weights. */
export function apportion(total: number, weights: number[]): number[] {
  const sum = weights.reduce((a, b) => a + b);
  let running = 0;
  let given = 0;
  return weights.map((weight) => {
    running += weight;
    const share = Math.round(total * (running / sum)) - given;
    given += share;
    return share;
  });
}
