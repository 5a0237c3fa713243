// Cuts a large bitmap into many parts. `slice` alone would copy all of it into WASM memory for each.
import { Bitmap, trustedBitmap } from "./bitmap.ts";
import { ContainerLayout } from "./layout.ts";
import { RUN_COOKIE } from "./portable.ts";

/** With runs, only a bitmap of this many containers lists their offsets. */
const LEAST_WITH_OFFSETS = 4;

/** Like `bitmap.slice(start, end)`, in a time that follows the result's size. */
export function cutBitmap(bitmap: Bitmap, start: number, end: number): Bitmap {
  const layout = new ContainerLayout(Bitmap.operands([bitmap])[0]);
  const kept: number[] = [];
  for (let i = layout.floorKey(start >>> 16); i < layout.count && layout.key(i) * 65536 < end; i++) kept.push(i);
  if (kept.length === 0 || kept.length === layout.count) return bitmap.slice(start, kept.length ? end : start);

  const descriptors = 4 + ((kept.length + 7) >> 3);
  const offsets = descriptors + 4 * kept.length;
  const containers = kept.map((index) => layout.containerBytes(index));
  let at = offsets + (kept.length < LEAST_WITH_OFFSETS ? 0 : 4 * kept.length);
  const bytes = new Uint8Array(containers.reduce((sum, { length }) => sum + length, at));
  const view = new DataView(bytes.buffer);
  view.setUint32(0, RUN_COOKIE | ((kept.length - 1) << 16), true);
  let size = 0;
  for (const [i, index] of kept.entries()) {
    bytes[4 + (i >> 3)] |= layout.runFlag(index) << (i & 7);
    view.setUint32(descriptors + 4 * i, layout.key(index) | ((layout.cardinality(index) - 1) << 16), true);
    if (kept.length >= LEAST_WITH_OFFSETS) view.setUint32(offsets + 4 * i, at, true);
    bytes.set(containers[i], at);
    at += containers[i].length;
    size += layout.cardinality(index);
  }
  return trustedBitmap(bytes, size).slice(start, end);
}
