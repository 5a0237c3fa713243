import { expect, onTestFinished, test, vi } from "vitest";
import { Admission } from "../../bindings/node/server/threads/admission.ts";

test("queries start in order as slots come free, a slow one frees its slot, and one that is stopped never starts", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [admission, stop, started] = [new Admission(1), new AbortController(), []];
  const run = (name, milliseconds, signal = new AbortController().signal) =>
    admission.run(signal, () => new Promise((resolve) => started.push(name) && setTimeout(resolve, milliseconds)));
  const all = Promise.allSettled([
    run("quick", 10),
    run("stopped", 10, stop.signal),
    run("slow", 5000),
    run("last", 10),
  ]);
  stop.abort();
  const startedAfter = (milliseconds) => vi.advanceTimersByTimeAsync(milliseconds).then(() => started.join());
  expect(await startedAfter(5)).toBe("quick");
  expect(await startedAfter(50)).toBe("quick,slow");
  expect(await startedAfter(100)).toBe("quick,slow,last");
  await vi.runAllTimersAsync();
  expect((await all)[1]).toMatchObject({ reason: { code: "ABORTED" } });
});
