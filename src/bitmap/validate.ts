import { TriecubeError } from "../errors.ts";
import { refuseArgument } from "./arguments.ts";
import { copyPortable, type Portable } from "./portable.ts";
import { workspace } from "./workspace.ts";

/** Twice the size of a bitmap of 65,536 bitsets, the largest that a sensible writer makes. */
const MAX_BYTES = 2 ** 30;

/** In the order of `Fault` in assembly/roaring/validate.ts, which counts from 1. */
const FAULTS = [
  "they do not start with a Roaring cookie",
  "they are cut short",
  "they claim more than 65,536 containers",
  "container keys are out of order",
  "a container's offset is wrong",
  "a container's values are out of order or range",
  "a container's count differs from its contents",
  "more bytes follow the bitmap",
];

/** The 64-bit format is a u64 count, then a u32 key and a 32-bit bitmap for each. Java's older one has a 5-byte head. */
function is64Bit(bytes: Uint8Array): boolean {
  const cookieAt = (at: number) => bytes[at] >> 1 === 0x3a >> 1 && bytes[at + 1] === 0x30;
  const zero = (from: number, to: number) => bytes.subarray(from, to).every((byte) => byte === 0);
  return (bytes.length === 8 && zero(0, 8)) || (zero(4, 8) && cookieAt(12)) || (bytes[0] < 2 && cookieAt(9));
}

function refuse(bytes: Uint8Array, verdict: number): never {
  if (is64Bit(bytes)) {
    throw new TriecubeError(
      "UNSUPPORTED",
      "These bytes are a 64-bit Roaring bitmap, and a Bitmap holds 32-bit values. Write a 32-bit bitmap instead.",
    );
  }
  throw new TriecubeError(
    "CORRUPT",
    `These ${bytes.length} bytes are not a valid bitmap: ${FAULTS[(verdict % 16) - 1]}, at byte ${Math.floor(verdict / 16)}. ` +
      "Pass exactly one whole bitmap in the portable Roaring format.",
  );
}

function asBytes(source: Uint8Array | ArrayBuffer): Uint8Array {
  if (source instanceof Uint8Array) return source;
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  // A view from another realm, such as an iframe, fails `instanceof`.
  const view: unknown = source;
  if (ArrayBuffer.isView(view)) return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  refuseArgument("The argument of Bitmap.fromBytes", source, "a Uint8Array or an ArrayBuffer");
}

/** Keeps the copy that was checked, so that later changes to `source` cannot reach it. */
export function readPortable(source: Uint8Array | ArrayBuffer): Portable {
  const bytes = asBytes(source);
  if (bytes.length > MAX_BYTES) {
    throw new TriecubeError("LIMIT", `A bitmap may take 1 GiB, and these are ${bytes.length} bytes. Pass one bitmap.`);
  }
  const space = workspace();
  space.reserve(bytes.length + 4, bytes.length + 4);
  if (bytes.length > 0) space.kernel.bytes.set(bytes, space.scratch);
  const size = space.exports.validate(space.scratch, bytes.length);
  const checked = space.view(space.scratch, bytes.length);
  if (size < 0) refuse(checked, -size);
  if (space.exports.hadTouchingRuns()) return space.result(space.exports.joinTouchingRuns(space.scratch));
  return copyPortable(checked, size);
}
