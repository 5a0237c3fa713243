// Some faults fail a whole read, as a computed column that divides by zero does. Halving finds the inputs to blame.
import { type ErrorCode, TriecubeError } from "../../../errors.ts";
import type { ReadBatch } from "./appender.ts";

const FAULTS_OF_INPUT: ErrorCode[] = ["INVALID_INPUT", "INVALID_SQL", "INVALID_MODEL", "UNSUPPORTED", "LIMIT"];

/** Whether the rows are to blame for an error, and not the store or the machine. */
export const isInputFault = (error: unknown): error is TriecubeError =>
  error instanceof TriecubeError && FAULTS_OF_INPUT.includes(error.code);

export const closeBatches = (batches: readonly ReadBatch[]): Promise<unknown> =>
  Promise.all(batches.map(({ build }) => build.close()));

/** A batch, and the units that were read into it. */
type ReadUnits<Unit, Batch> = Batch & { units: Unit[] };

async function readHalves<Unit, Batch extends ReadBatch>(
  units: Unit[],
  read: (units: Unit[]) => Promise<Batch>,
  faults: Map<Unit, TriecubeError>,
  batches: ReadUnits<Unit, Batch>[],
): Promise<void> {
  try {
    batches.push({ ...(await read(units)), units });
  } catch (error) {
    if (!isInputFault(error)) throw error;
    if (units.length === 1) faults.set(units[0], error);
    else {
      await readHalves(units.slice(0, units.length >> 1), read, faults, batches);
      await readHalves(units.slice(units.length >> 1), read, faults, batches);
    }
  }
}

/** Reads the units that can be read, in as few batches as they allow, and gives the error of each of the others. */
export async function readApart<Unit, Batch extends ReadBatch>(
  units: Unit[],
  read: (units: Unit[]) => Promise<Batch>,
): Promise<{ batches: ReadUnits<Unit, Batch>[]; faults: Map<Unit, TriecubeError> }> {
  const faults = new Map<Unit, TriecubeError>();
  const batches: ReadUnits<Unit, Batch>[] = [];
  try {
    for (let sound = units; sound.length > 0; sound = sound.filter((unit) => !faults.has(unit))) {
      const known = faults.size;
      await readHalves(sound, read, faults, batches);
      if (faults.size === known || batches.length <= 1) break;
      await closeBatches(batches.splice(0));
    }
    return { batches, faults };
  } catch (error) {
    await closeBatches(batches);
    throw error;
  }
}
