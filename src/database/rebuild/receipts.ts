import type { CubeSchema } from "../../cube/model/schema.ts";
import type { DayRange } from "../../cube/segment/segment.ts";
import type { Receipt } from "../state/cube-state.ts";
import { type Dated, daysInside, unionOfDays } from "../state/days.ts";

/**
 * The receipts once rows have been given other days, which are now those of `held`. Rows do not say which file they came
 * from, so each receipt takes every day that it may have. A drop then marks it as partial, and no append counts twice.
 */
export function moveReceipts(
  receipts: readonly Receipt[],
  stored: CubeSchema,
  next: CubeSchema,
  held: Dated,
): Receipt[] {
  if (stored.time?.column !== next.time?.column) {
    return receipts.map((receipt) => ({ ...receipt, days: [...held.days], undated: held.undated }));
  }
  if (stored.time?.zone === next.time?.zone) return [...receipts];
  const nearby = ([first, last]: DayRange): DayRange[] => daysInside(held.days, [first - 1, last + 1]);
  return receipts.map((receipt) => ({ ...receipt, days: unionOfDays([{ days: receipt.days.flatMap(nearby) }]) }));
}
