// Reads a source while the last batch commits, and decides when the next one does.

/** Where a source's items wait for their commit. */
export interface Inbox<Item> {
  push(item: Item): void;
  /** How much has come since the last commit began. It is 0 only if nothing has. */
  readonly bytes: number;
}

export interface Pace {
  /** Milliseconds from the start of one commit to that of the next. */
  every: number;
  /** With this many bytes in the inbox a commit starts at once, and the source waits until it has. */
  capacity: number;
  /** Ends the reading. What has been read is still committed. */
  signal?: AbortSignal;
  /** Asked about every second while nothing comes. It gives `false` to stop. */
  whileIdle?(): Promise<boolean>;
}

const IDLE_MS = 1000;

/** Lets one waiter sleep until it is rung, or until a time. */
class Bell {
  ring: () => void = () => {};

  wait(milliseconds?: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = milliseconds === undefined ? undefined : setTimeout(resolve, milliseconds);
      this.ring = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

/**
 * `commit` must empty the inbox before its first `await`, and gives `false` to stop. Its last call is told whether the
 * source came to its end or was cut short. A source that fails has its items committed before its error is thrown.
 */
export async function pump<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  inbox: Inbox<Item>,
  { every, capacity, signal, whileIdle }: Pace,
  commit: (end?: "ended" | "cut") => Promise<boolean>,
): Promise<void> {
  const [reader, writer] = [new Bell(), new Bell()];
  let due = performance.now() + every;
  let end = (signal?.aborted ? "cut" : undefined) as "ended" | "cut" | undefined;
  let failure: { error: unknown } | undefined;
  const finish = (how: "ended" | "cut"): void => {
    end ??= how;
    writer.ring();
    reader.ring();
  };
  const stop = (): void => finish("cut");
  const read = async (): Promise<void> => {
    for await (const item of end ? [] : items) {
      if (end) return;
      const wasEmpty = inbox.bytes === 0;
      inbox.push(item);
      if (wasEmpty) writer.ring();
      // A source that never waits would keep timers from firing, so the clock is watched here too.
      if (inbox.bytes >= capacity || (!isCommitting && performance.now() >= due)) {
        writer.ring();
        await reader.wait();
      }
      if (end) return;
    }
  };
  let isCommitting = false;
  signal?.addEventListener("abort", stop);
  read().then(
    () => finish("ended"),
    (error) => {
      if (!end) failure = { error };
      stop();
    },
  );
  try {
    for (let isLast = false; !isLast; ) {
      while (!end && inbox.bytes < capacity && (inbox.bytes === 0 || performance.now() < due)) {
        reader.ring();
        await writer.wait(inbox.bytes === 0 ? whileIdle && IDLE_MS : due - performance.now());
        if (whileIdle && !end && inbox.bytes === 0 && !(await whileIdle())) return;
      }
      [isLast, isCommitting, due] = [end !== undefined, true, performance.now() + every];
      const committed = commit(end);
      reader.ring();
      if (!(await committed)) return;
      isCommitting = false;
    }
    if (failure) throw failure.error;
  } finally {
    stop();
    signal?.removeEventListener("abort", stop);
  }
}
