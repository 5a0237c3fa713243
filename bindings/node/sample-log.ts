import { closeSync, openSync, writeFileSync } from "node:fs";
import { type SampleOptions, sampleEvents } from "../../src/sample/events.ts";

/** Writes a synthetic event log to a CSV file. */
export function writeSampleLog(path: string, options: SampleOptions): void {
  const file = openSync(path, "w");
  try {
    for (const chunk of sampleEvents(options)) writeFileSync(file, chunk);
  } finally {
    closeSync(file);
  }
}
