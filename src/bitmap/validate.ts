import { TriecubeError } from "../errors.ts";
import { refuseArgument } from "./arguments.ts";
import { copyPortable, type Portable } from "./portable.ts";
import { workspace } from "./workspace.ts";

/** Twice the size of a bitmap of 65,536 bitsets, the largest that a sensible writer makes. */
export const MAX_BYTES: number = 2 ** 30;

/** In the order of `Fault` in assembly/roaring/validate.ts, which counts from 1. */
const FAULTS = [
  "they do not start with a Roaring cookie",
  "they are cut short",
  "they claim more than 65,536 containers",
  "container keys are out of order",
  "a container's offset is wrong",
  "a container's values are out of order or range",
  "a container's count differs from its contents",
];

/** The 64-bit format is a u64 count, then a u32 key and a 32-bit bitmap for each. Java's older one has a 5-byte head. */
function is64Bit(bytes: Uint8Array): boolean {
  const cookieAt = (at: number) => bytes[at] >> 1 === 0x3a >> 1 && bytes[at + 1] === 0x30;
  const zero = (from: number, to: number) => bytes.subarray(from, to).every((byte) => byte === 0);
  return (bytes.length === 8 && zero(0, 8)) || (zero(4, 8) && cookieAt(12)) || (bytes[0] < 2 && cookieAt(9));
}

export function invalidBytes(bytes: Uint8Array, fault: string, offset: number, kind = ""): TriecubeError {
  return new TriecubeError(
    "CORRUPT",
    `These ${bytes.length} bytes are not a valid ${kind}bitmap: ${fault}, at byte ${offset}. ` +
      `Pass exactly one whole bitmap in the portable ${kind}Roaring format.`,
  );
}

function asBytes(source: Uint8Array | ArrayBuffer): Uint8Array {
  if (source instanceof Uint8Array) return source;
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  // A view from another realm, such as an iframe, fails `instanceof`.
  const view: unknown = source;
  if (ArrayBuffer.isView(view)) return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  refuseArgument("The argument of fromBytes", source, "a Uint8Array or an ArrayBuffer");
}

type Refusal = (fault: string, offset: number) => TriecubeError;
/** Checks and copies the bitmap that starts at an offset, and tells where it ends. */
type ReadAt = (offset: number, refuse: Refusal) => [portable: Portable, end: number];

/** Lets `read` take bitmaps out of `source`. It keeps the copies that were checked, which later changes cannot reach. */
export function readEachPortable<Result>(
  source: Uint8Array | ArrayBuffer,
  read: (bytes: Uint8Array, readAt: ReadAt) => Result,
): Result {
  const bytes = asBytes(source);
  if (bytes.length > MAX_BYTES) {
    throw new TriecubeError("LIMIT", `A bitmap may take 1 GiB, and these are ${bytes.length} bytes. Pass one bitmap.`);
  }
  const space = workspace();
  const { exports } = space;
  space.reserve(bytes.length + 4, bytes.length + 4);
  if (bytes.length > 0) space.kernel.bytes.set(bytes, space.scratch);
  return read(bytes, (offset, refuse) => {
    const start = space.scratch + offset;
    const size = exports.validate(start, bytes.length - offset);
    if (size < 0) throw refuse(FAULTS[(-size % 16) - 1], offset + Math.floor(-size / 16));
    const length = exports.validatedLength();
    if (exports.hadTouchingRuns()) return [space.result(exports.joinTouchingRuns(start)), offset + length];
    return [copyPortable(space.view(start, length), size), offset + length];
  });
}

export function readPortable(source: Uint8Array | ArrayBuffer): Portable {
  return readEachPortable(source, (bytes, readAt) => {
    const refuse: Refusal = (fault, offset) =>
      is64Bit(bytes)
        ? new TriecubeError(
            "UNSUPPORTED",
            "These bytes are a 64-bit Roaring bitmap. If it is in the portable format, read it with Bitmap64.",
          )
        : invalidBytes(bytes, fault, offset);
    const [portable, end] = readAt(0, refuse);
    if (end < bytes.length) throw refuse("more bytes follow the bitmap", end);
    return portable;
  });
}
