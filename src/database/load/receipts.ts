// A receipt lets an append recognise a file that the cube holds already, under whatever name.

import type { Retention } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import type { Fingerprint } from "../../input/table/fingerprint.ts";
import type { CubeState, Receipt } from "../state/cube-state.ts";
import { formatDays, unionOfDays } from "../state/days.ts";

/** Whether a receipt's length was known in time to tell if the content extends it. */
export function canJudge(print: Fingerprint, { bytes }: Receipt): boolean {
  return bytes >= print.bytes || print.beginnings.has(bytes);
}

/** The receipt of the file with which some content starts, among those that can be judged. */
export function findStart({ beginnings }: Fingerprint, receipts: readonly Receipt[]): Receipt | undefined {
  return receipts.find(({ bytes, hash }) => beginnings.get(bytes) === hash);
}

/** Whether the cube holds some content. Throws if it holds only a part, as adding that again would count it twice. */
export function isHeld(name: string, print: Fingerprint, receipts: readonly Receipt[]): boolean {
  const same = receipts.filter((receipt) => receipt.bytes === print.bytes && receipt.hash === print.hash);
  if (same.some(({ partial }) => partial !== true)) return true;
  if (same.length > 0) {
    throw new TriecubeError(
      "OVERLAP",
      `The cube still holds a part of ${name}: its rows of ${formatDays(same[0].days) || "no day"}. Load it with --replace, or append only the rows that are missing.`,
    );
  }
  const extended = findStart(print, receipts);
  if (!extended) return false;
  throw new TriecubeError(
    "OVERLAP",
    `${name} only extends ${extended.name}, whose ${extended.bytes} bytes the cube holds already. Load it with --replace, or append only the new rows.`,
  );
}

/** A cube's receipts once its retention period is `next`. If that is longer, expired rows are missing like any others. */
export function receiptsUnder(next: Retention | null | undefined, { schema, receipts }: CubeState): Receipt[] {
  if ((next?.days ?? Infinity) <= (schema.retention?.days ?? Infinity)) return receipts;
  return receipts.map((receipt) => (receipt.partial ? { ...receipt, partial: true } : receipt));
}

/** Joins the parts of each file's receipt. One that is again as it was in `originals` is no longer partial. */
export function joinReceipts(parts: readonly Receipt[], originals: readonly Receipt[]): Receipt[] {
  const joined = new Map<string, Receipt>();
  for (const part of parts) {
    const other = joined.get(part.hash) ?? part;
    const days = unionOfDays([other, part]);
    joined.set(part.hash, { ...other, days, undated: other.undated || part.undated });
  }
  for (const original of originals) {
    const receipt = joined.get(original.hash);
    const isAsItWas = receipt?.undated === original.undated && `${receipt.days}` === `${original.days}`;
    if (isAsItWas) joined.set(original.hash, original);
  }
  return [...joined.values()];
}
