import type { InputFile } from "./inputs.ts";

/** The leader reads one chunk ahead. */
const KEPT_CHUNKS = 2;

/** Two views of a file whose reads are costly, as a browser's are. */
export interface SharedReads {
  leader: InputFile;
  /** Waits for the leader to read what it wants, until `release`. It may get less than it asks for. */
  follower: InputFile;
  /** Lets the follower read the rest by itself. */
  release(): void;
}

export function shareReads(file: InputFile): SharedReads {
  let recent: { offset: number; bytes: Uint8Array }[] = [];
  let released = false;
  let wake = (): void => {};
  return {
    leader: {
      ...file,
      async read(range) {
        const bytes = await file.read(range);
        if (!released) recent = [...recent, { offset: range.offset, bytes }].slice(-KEPT_CHUNKS);
        wake();
        return bytes;
      },
    },
    follower: {
      ...file,
      async read({ offset, length }) {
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
