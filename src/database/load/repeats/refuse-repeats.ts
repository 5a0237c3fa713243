import { type CubeSchema, typeOf } from "../../../cube/model/schema.ts";
import { TriecubeError } from "../../../errors.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import type { Store } from "../../../store/store.ts";
import type { Receipt } from "../../state/cube-state.ts";
import { holdsDays } from "../../state/days.ts";
import { findRepeat, type SampledFile } from "./find-repeat.ts";
import { readSample } from "./stored-samples.ts";

/** The samples of the held files that share a day with the added ones. */
function readHeld(store: Store, { time }: CubeSchema, receipts: readonly Receipt[], added: SampledFile[]) {
  const addedDays = [...new Set(added.flatMap(({ sample }) => [...sample.days.keys()]))];
  const holds = ({ days, undated }: Receipt, day: number | null): boolean =>
    day === null ? undated || !time : holdsDays(days, [[day, day]]);
  const near = receipts.flatMap((receipt) =>
    receipt.sample && addedDays.some((day) => holds(receipt, day)) ? { receipt, stored: receipt.sample } : [],
  );
  return inParallel(
    near,
    async ({ receipt, stored }): Promise<SampledFile> => ({
      name: receipt.name,
      sample: await readSample(store, stored, (day) => holds(receipt, day)),
    }),
  );
}

/** Refuses a file whose rows are evidently those of another that is added with it, or of one among the `receipts`. */
export async function refuseRepeats(
  store: Store,
  schema: CubeSchema,
  added: SampledFile[],
  receipts: readonly Receipt[],
): Promise<void> {
  const held = await readHeld(store, schema, receipts, added);
  const timed = schema.time !== null && typeOf(schema, schema.time.column).kind === "timestamp";
  const repeat = findRepeat(added, held, timed);
  if (!repeat) return;
  const { later, earlier } = repeat;
  const remedy = held.includes(earlier)
    ? `${earlier.name}, which was loaded before. To correct those days, load all their files with --replace in place of --append`
    : `${earlier.name}. Leave out one of the two`;
  throw new TriecubeError(
    "OVERLAP",
    `Rows would count twice: ${later.name} repeats rows of ${remedy}. If the repeats are real, give --allow-repeats.`,
  );
}
