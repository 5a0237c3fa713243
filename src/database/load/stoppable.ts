// A stream may wait for ever, as standard input does, and a signal must stop a build all the same.
import { stoppedError } from "../../errors.ts";
import { isRows, isStream, type OpenedInput, type Source } from "../../input/source/inputs.ts";
import { listInputs } from "../../input/source/list-inputs.ts";

function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(stoppedError(signal));
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

async function* stoppable<Item>(items: AsyncIterable<Item>, signal: AbortSignal): AsyncGenerator<Item> {
  const iterator = items[Symbol.asyncIterator]();
  try {
    for (;;) {
      const next = await unlessStopped(iterator.next(), signal);
      if (next.done) return;
      yield next.value;
    }
  } finally {
    await unlessStopped(Promise.resolve(iterator.return?.()), signal);
  }
}

/** A source's inputs, none of which is waited for once the signal has come. */
export async function listStoppableInputs(source: Source, signal?: AbortSignal): Promise<OpenedInput[]> {
  if (!signal) return listInputs(source);
  return (await unlessStopped(listInputs(source), signal)).map((input) => {
    if (isStream(input)) return { ...input, chunks: stoppable(input.chunks, signal) };
    return isRows(input) ? { ...input, rows: stoppable(input.rows, signal) } : input;
  });
}
