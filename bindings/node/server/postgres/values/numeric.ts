// A binary numeric is a list of digits in base 10,000, the power of the first, a sign and the number of decimals.
import type { Payload } from "../wire/payload.ts";
import type { MessageWriter } from "../wire/writer.ts";

const GROUP = 4;
const NEGATIVE = 0x4000;
const SPECIAL_SIGNS = new Map([
  [0xc000, "NaN"],
  [0xd000, "Infinity"],
  [0xf000, "-Infinity"],
]);

/** `digits` are those of the number without its point, and `scale` of them are decimals. */
export function writeNumeric(out: MessageWriter, digits: number | bigint, scale: number): void {
  const decimalGroups = Math.ceil(scale / GROUP);
  const text = String(digits < 0 ? -digits : digits) + "0".repeat(decimalGroups * GROUP - scale);
  const groups: number[] = [];
  for (let end = text.length % GROUP || GROUP; end <= text.length; end += GROUP) {
    groups.push(Number(text.slice(Math.max(0, end - GROUP), end)));
  }
  const weight = groups.length - decimalGroups - 1;
  while (groups.at(-1) === 0) groups.pop();
  out.int16(groups.length).int16(groups.length > 0 ? weight : 0);
  out.int16(digits < 0 ? NEGATIVE : 0).int16(scale);
  for (const group of groups) out.int16(group);
}

/** Gives the number as text. */
export function readNumeric(payload: Payload): string {
  const [count, weight, sign, scale] = [payload.uint16(), payload.int16(), payload.uint16(), payload.uint16()];
  const groups = Array.from({ length: count }, () => String(payload.uint16()).padStart(GROUP, "0")).join("");
  const point = (weight + 1) * GROUP;
  const whole = point > 0 ? groups.slice(0, point).padEnd(point, "0") : "0";
  const decimals = point > 0 ? groups.slice(point) : "0".repeat(-point) + groups;
  const text = `${whole.replace(/^0+(?=\d)/, "")}${scale > 0 ? "." : ""}${decimals.slice(0, scale).padEnd(scale, "0")}`;
  return SPECIAL_SIGNS.get(sign) ?? (sign === NEGATIVE ? `-${text}` : text);
}
