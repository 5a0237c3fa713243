// to_char of a number.
import { parseDecimal, rescale } from "../../values/decimal.ts";
import { absolute } from "../../values/whole.ts";
import { ExpressionError, quoted } from "../sql-text.ts";

/** Text, the places before the point, those after it, and text. */
const LAYOUT = /^(FM)?((?:"[^"]*"|[^\w.,"])*)(FM)?([90,G]*)(?:([.D])([90]*))?((?:"[^"]*"|[^\w.,"])*)$/i;

/** `number` is as a cast to text gives it. */
export function formatNumber(number: string, layout: string): string {
  const [match, first, before, second, places, point, fraction = "", after] = LAYOUT.exec(layout) ?? [];
  if (!match || !/[90]/.test(places + fraction)) {
    const remedy = "For a number it supports 9, 0, a comma, a point and FM, with other letters in double quotes.";
    throw new ExpressionError(`to_char cannot use ${quoted(layout)}. ${remedy}`, "UNSUPPORTED");
  }
  const decimal = parseDecimal(number);
  if (!decimal) return number;
  const isTrimmed = Boolean(first ?? second);
  const rounded = rescale(decimal.digits, decimal.scale, fraction.length);
  const all = String(absolute(rounded)).padStart(fraction.length, "0");
  const whole = all.slice(0, all.length - fraction.length);
  const slots = places.replace(/[,G]/gi, "");
  const overflows = whole.length > slots.length;
  const zeros = slots.includes("0") ? slots.length - slots.indexOf("0") : 0;
  const digits = [...(overflows ? "#".repeat(slots.length) : whole.padStart(zeros, "0"))];
  let shown = "";
  for (const place of [...places].reverse())
    if (digits.length > 0) shown = (/[90]/.test(place) ? digits.pop() : ",") + shown;
  let rest = overflows ? "#".repeat(fraction.length) : all.slice(whole.length);
  if (isTrimmed) rest = rest.replace(/0+$/, "").padEnd(fraction.lastIndexOf("0") + 1, "0");
  if (shown === "" && rest === "") shown = "0";
  const signed = ((rounded < 0 ? "-" : "") + shown).padStart(isTrimmed ? 0 : places.length + 1);
  return (before + signed + (point ? `.${rest}` : "") + after).replaceAll('"', "");
}
