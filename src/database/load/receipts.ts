// A receipt lets an append recognise a file that the cube holds already, under whatever name.

import type { Retention } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import { TriecubeError } from "../../errors.ts";
import type { Fingerprint } from "../../input/table/fingerprint.ts";
import type { PagedList } from "../../store/paged-list.ts";
import type { Store } from "../../store/store.ts";
import { type CubeState, ERASED_NAME, type Receipt } from "../state/cube-state.ts";
import { type DaySelection, daysInside, formatDays, holdsDays, shareIn, unionOfDays } from "../state/days.ts";

/** Whether a receipt's length was known in time to tell if the content extends it. */
export function canJudge(print: Fingerprint, { bytes }: Receipt): boolean {
  return bytes >= print.bytes || print.beginnings.has(bytes);
}

/** The receipt of the file with which some content starts, among those that can be judged. */
export function findStart({ beginnings }: Fingerprint, receipts: readonly Receipt[]): Receipt | undefined {
  return receipts.find(({ bytes, hash }) => beginnings.get(bytes) === hash);
}

/**
 * The receipt that says that some content was loaded. It throws if the cube holds only a part, as adding that again
 * would count it twice. With `allowRepeats`, only a file of the same name is the same file.
 */
export function findHolder(
  name: string,
  print: Fingerprint,
  all: readonly Receipt[],
  allowRepeats = false,
): Receipt | undefined {
  const receipts = allowRepeats ? all.filter((receipt) => receipt.name === name || receipt.name === ERASED_NAME) : all;
  const same = receipts.filter((receipt) => receipt.bytes === print.bytes && receipt.hash === print.hash);
  const holder = same.findLast(({ partial }) => partial !== true);
  if (holder) return holder;
  if (same.length > 0) {
    throw new TriecubeError(
      "OVERLAP",
      `The cube still holds a part of ${name}: its rows of ${formatDays(same[0].days) || "no day"}. Load it with --replace, or append only the rows that are missing.`,
    );
  }
  const extended = findStart(print, receipts);
  if (!extended) return undefined;
  throw new TriecubeError(
    "OVERLAP",
    `${name} only extends ${extended.name}, whose ${extended.bytes} bytes were loaded before. Load it with --replace, or append only the new rows.`,
  );
}

/** A cube's receipts once its retention period is `next`. If that is longer, expired rows are missing like any others. */
export async function receiptsUnder(
  store: Store,
  next: Retention | null | undefined,
  { schema, receipts }: CubeState,
): Promise<PagedList<Receipt>> {
  if ((next?.days ?? Infinity) <= (schema.retention?.days ?? Infinity)) return receipts;
  const held = await receipts.read(store);
  return receipts.with(
    held.map((receipt) => (receipt.partial === "expired" ? { ...receipt, partial: true } : receipt)),
  );
}

/**
 * The receipts once `added` files have replaced some days. Those of the replaced files stay, so that the next append
 * does not bring their rows back. A replace of everything may be the first piece of a reload, so it forgets the files
 * that no new one stands in for.
 */
export function receiptsAfterReplace(before: readonly Receipt[], replaced: DaySelection, added: Receipt[]): Receipt[] {
  const [oldHashes, newHashes] = [before, added].map((receipts) => new Set(receipts.map(({ hash }) => hash)));
  const repairs = added.filter(({ hash }) => !oldHashes.has(hash));
  const repaired = unionOfDays(repairs);
  const kept = before.flatMap((receipt): Receipt[] => {
    const share = shareIn(receipt, replaced);
    if (share === "none") return [receipt];
    const isStoodIn = replaced !== "all" || (repairs.length > 0 && holdsDays(repaired, receipt.days));
    if (!isStoodIn || newHashes.has(receipt.hash)) return [];
    return [
      {
        ...receipt,
        partial: receipt.partial === true || "replaced",
        sample: share === "all" && receipt.sample ? { ...receipt.sample, gone: true } : receipt.sample,
      },
    ];
  });
  return [...kept, ...added];
}

/** The receipts of files whose rows outside `range` were left out. The cube has those only if it `held` the same content. */
export function receiptsWithin(added: readonly Receipt[], range: DayRange, held: readonly Receipt[]): Receipt[] {
  return added.flatMap((receipt): Receipt[] => {
    const share = shareIn(receipt, range);
    if (share !== "some") return share === "all" ? [receipt] : [];
    const earlier = held.findLast(({ hash }) => hash === receipt.hash);
    const days = unionOfDays([{ days: daysInside(receipt.days, range) }, earlier ?? { days: [] }]);
    return [{ ...receipt, days, undated: earlier?.undated ?? false, partial: earlier ? earlier.partial : true }];
  });
}

/** Joins the parts of each file's receipt. One that is again as it was in `originals` is no longer partial. */
export function joinReceipts(parts: readonly Receipt[], originals: readonly Receipt[]): Receipt[] {
  const keyOf = ({ hash, name }: Receipt): string => `${hash} ${name}`;
  const joined = new Map<string, Receipt>();
  for (const part of parts) {
    const other = joined.get(keyOf(part)) ?? part;
    const days = unionOfDays([other, part]);
    joined.set(keyOf(part), { ...other, days, undated: other.undated || part.undated });
  }
  for (const original of originals) {
    const receipt = joined.get(keyOf(original));
    const isAsItWas = receipt?.undated === original.undated && `${receipt.days}` === `${original.days}`;
    if (isAsItWas) joined.set(keyOf(original), original);
  }
  return [...joined.values()];
}
