// The portable 64-bit format: a u64 count of buckets, then each one's u32 key and 32-bit bitmap.
// https://github.com/RoaringBitmap/RoaringFormatSpec#extension-for-64-bit-implementations
import { TriecubeError } from "../../errors.ts";
import { Bitmap } from "../bitmap.ts";
import { invalidBytes, MAX_BYTES, readEachPortable } from "../validate.ts";
import { addBucket, type Buckets } from "./buckets.ts";

export function encodedLength({ bitmaps }: Buckets): number {
  return bitmaps.reduce((length, { byteLength }) => length + 4 + byteLength, 8);
}

export function encodeBuckets(buckets: Buckets): Uint8Array<ArrayBuffer> {
  const length = encodedLength(buckets);
  if (length > MAX_BYTES) {
    throw new TriecubeError(
      "LIMIT",
      `A bitmap may take 1 GiB, and this one takes ${length} bytes. Write it in slices.`,
    );
  }
  const bytes = new Uint8Array(length);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, buckets.keys.length, true);
  let offset = 8;
  for (const [i, portable] of Bitmap.operands(buckets.bitmaps).entries()) {
    view.setUint32(offset, buckets.keys[i], true);
    bytes.set(portable.bytes, offset + 4);
    offset += 4 + portable.length;
  }
  return bytes;
}

export function decodeBuckets(source: Uint8Array | ArrayBuffer): Buckets {
  return readEachPortable(source, (bytes, readAt) => {
    const refuse = (fault: string, offset: number): TriecubeError => invalidBytes(bytes, fault, offset, "64-bit ");
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (bytes.length < 8) throw refuse("they are cut short", bytes.length);
    if (view.getUint32(4, true) !== 0) throw refuse("they start with no count of buckets, as a 32-bit bitmap does", 0);
    const buckets: Buckets = { keys: [], bitmaps: [] };
    let [offset, previous] = [8, -1];
    for (let left = view.getUint32(0, true); left > 0; left--) {
      if (offset + 4 > bytes.length) throw refuse("they are cut short", bytes.length);
      const key = view.getUint32(offset, true);
      if (key <= previous) throw refuse("bucket keys are out of order", offset);
      const [portable, end] = readAt(offset + 4, refuse);
      addBucket(buckets, key, new Bitmap(portable));
      [offset, previous] = [end, key];
    }
    if (offset < bytes.length) throw refuse("more bytes follow the bitmap", offset);
    return buckets;
  });
}
