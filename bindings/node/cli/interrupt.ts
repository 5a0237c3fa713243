const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Runs work that Ctrl-C stops cleanly. A second Ctrl-C ends the process at once, which harms no store either. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of SIGNALS) process.once(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
