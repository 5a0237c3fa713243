// Memory that one task after another uses again. The system's allocator gives large arrays fresh pages and the
// collector runs for every 64 MB of them, which together took a tenth of a build.

/** Smaller arrays come from pages that the allocator keeps anyway. */
const LEAST_BYTES = 1 << 16;

let buffer: ArrayBuffer | undefined;
/** Absent between tasks. */
let used: number | undefined;

/**
 * Runs the thread's only task, whose first `bytes` of `taskBytes` and `taskCopy` come from the arena. The next task
 * overwrites them, so none may be kept in a cache or in the task's result.
 */
export async function withArena<Result>(bytes: number, task: () => Promise<Result>): Promise<Result> {
  if (buffer?.byteLength !== bytes) buffer = new ArrayBuffer(bytes);
  used = 0;
  try {
    return await task();
  } finally {
    used = undefined;
  }
}

/** Bytes that may hold anything, aligned for any typed array. */
export function taskBytes(length: number): Uint8Array<ArrayBuffer> {
  if (!buffer || used === undefined || length < LEAST_BYTES || used + length > buffer.byteLength) {
    return new Uint8Array(length);
  }
  const bytes = new Uint8Array(buffer, used, length);
  used += length + (-length & 63);
  return bytes;
}

/** A copy of a view, as of kernel memory. */
export function taskCopy<View extends ArrayBufferView & { length: number; slice(): unknown }>(view: View): View {
  if (used === undefined) return view.slice() as View;
  const bytes = taskBytes(view.byteLength);
  bytes.set(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  const Kind = view.constructor as new (buffer: ArrayBuffer, offset: number, length: number) => View;
  return new Kind(bytes.buffer, bytes.byteOffset, view.length);
}
