const UNIT_MILLISECONDS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

/** Reads a length of time such as `90s`, `1.5h` or `7d`. Gives `undefined` for anything else. */
export function millisecondsOf(duration: unknown): number | undefined {
  const [, count, unit] = /^(\d{1,9}(?:\.\d+)?) ?(ms|[smhdw])$/.exec(String(duration)) ?? [];
  return unit ? Number(count) * UNIT_MILLISECONDS[unit] : undefined;
}
