import type { RowSample } from "../../../cube/build/extract/row-sample.ts";
import { type CubeSchema, typeOf } from "../../../cube/model/schema.ts";
import { TriecubeError } from "../../../errors.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import type { Store } from "../../../store/store.ts";
import type { Receipt } from "../../state/cube-state.ts";
import { holdsDays, shareIn } from "../../state/days.ts";
import { hasSameRows } from "./evidence.ts";
import { findRepeat, type SampledFile } from "./find-repeat.ts";
import { readSample } from "./stored-samples.ts";

/** An input that gave rows, and gets a receipt. */
export interface AddedFile extends Pick<SampledFile, "isPath"> {
  /** Among the inputs. */
  place: number;
  rows: number;
  receipt: Receipt;
  sample?: RowSample;
}

export const isTimed = (schema: CubeSchema): boolean =>
  schema.time !== null && typeOf(schema, schema.time.column).kind === "timestamp";

const LISTED_FILES = 12;

/** Stored rows do not say which file they came from, so this names each that has rows of the same days. */
export function describeHolders({ days, undated }: Receipt, receipts: readonly Receipt[]): string {
  const sharesDays = (other: Receipt): boolean =>
    days.length === 0 || (undated && other.undated) || days.some((range) => shareIn(other, range) !== "none");
  const near = receipts.filter(sharesDays);
  const standing = near.filter(({ partial }) => partial !== "replaced");
  const names = [...new Set((standing.length > 0 ? standing : near).map(({ name }) => name))];
  if (names.length < 2) return names[0] ?? "a stream or a list of rows";
  const more = names.length > LISTED_FILES ? ` and ${names.length - LISTED_FILES} more` : "";
  return `one of ${names.slice(-LISTED_FILES).join(", ")}${more}`;
}

export function repeatError(later: string, earlier: string, isHeld: boolean): TriecubeError {
  const remedy = isHeld
    ? `${earlier}, which was loaded before. To correct those days, load all their files with --replace in place of --append`
    : `${earlier}. Leave out one of the two`;
  return new TriecubeError(
    "OVERLAP",
    `Rows would count twice: ${later} repeats rows of ${remedy}. If the repeats are real, give --allow-repeats.`,
  );
}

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

const sampledAmong = (files: AddedFile[]): SampledFile[] =>
  files.flatMap(({ receipt: { name }, isPath, sample }) => (sample ? { name, isPath, sample } : []));

/** Refuses a replaced file that comes back in other bytes. A part of it, or a correction, may be the rest of the repair. */
export async function refuseReplaced(
  store: Store,
  schema: CubeSchema,
  files: AddedFile[],
  receipts: readonly Receipt[],
): Promise<void> {
  const gone = receipts.filter(({ sample }) => sample?.gone);
  const added = sampledAmong(files);
  const replaced = await readHeld(store, schema, gone, added);
  for (const later of added) {
    const earlier = replaced.find(({ sample }) => hasSameRows(later.sample, sample));
    if (!earlier) continue;
    throw new TriecubeError(
      "OVERLAP",
      `${later.name} has the rows of ${earlier.name}, which a replace took out. Leave it out, or give --allow-repeats to add them again.`,
    );
  }
}

/** Refuses a file whose sample shows its rows to be those of another that is added with it, or of one among the `receipts`. */
export async function refuseRepeats(
  store: Store,
  schema: CubeSchema,
  files: AddedFile[],
  receipts: readonly Receipt[],
): Promise<void> {
  const added = sampledAmong(files);
  const held = await readHeld(
    store,
    schema,
    receipts.filter(({ sample }) => !sample?.gone),
    added,
  );
  const repeat = findRepeat(added, held, isTimed(schema));
  if (repeat) throw repeatError(repeat.later.name, repeat.earlier.name, held.includes(repeat.earlier));
}
