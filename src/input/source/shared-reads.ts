import type { InputFile } from "./inputs.ts";

/** The leader reads one chunk ahead. */
const KEPT_CHUNKS = 2;
/** A follower that starts late needs the file's head first, so until then nothing past this is worth keeping. */
const HEAD_BYTES = 1 << 20;

/** Two views of a file whose reads are costly, as a browser's are. */
export interface SharedReads {
  leader: InputFile;
  /** Waits for the leader to read what it wants, until `release`. It may get less than it asks for. */
  follower: InputFile;
  /** Drops the kept chunks, and lets the follower read the rest by itself. */
  release(): void;
}

export function shareReads(file: InputFile): SharedReads {
  let recent: { offset: number; bytes: Uint8Array }[] = [];
  let isFollowed = false;
  let released = false;
  let wake = (): void => {};
  return {
    leader: {
      ...file,
      async read(range) {
        const bytes = await file.read(range);
        const isWanted = !released && (isFollowed || range.offset + bytes.length <= HEAD_BYTES);
        recent = isWanted ? [...recent, { offset: range.offset, bytes }].slice(-KEPT_CHUNKS) : [];
        wake();
        return bytes;
      },
    },
    follower: {
      ...file,
      async read({ offset, length }) {
        isFollowed = true;
        for (;;) {
          const held = recent.find((chunk) => chunk.offset <= offset && offset < chunk.offset + chunk.bytes.length);
          if (held) return held.bytes.subarray(offset - held.offset, offset - held.offset + length);
          if (released) return file.read({ offset, length });
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        }
      },
    },
    release() {
      released = true;
      recent = [];
      wake();
    },
  };
}
