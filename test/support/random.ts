/** A seeded source of random choices, so that a failing test fails again. */
export function seeded(seed) {
  let state = seed;
  const uint32 = () => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  };
  const unit = () => uint32() / 2 ** 32;
  const below = (limit) => Math.floor(unit() * limit);
  return {
    uint32,
    unit,
    below,
    chance: (probability) => unit() < probability,
    pick: (items) => items[below(items.length)],
  };
}
