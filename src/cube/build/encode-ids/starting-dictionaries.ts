import { forKeyType, requireSameKeyType } from "../../../global-dictionary/state.ts";
import type { DictionaryState } from "../../../store/manifest.ts";
import { isIdType } from "../../../values/id-spellings.ts";
import { MAX_STORED_DIGITS, typeName } from "../../../values/type-names.ts";
import type { ColumnType } from "../../../values/types.ts";
import { type CubeSchema, typeOf } from "../../model/schema.ts";
import type { DayRows } from "../extract/day-order.ts";
import { localDictionaryName } from "./dictionary-names.ts";

/** A dictionary as a build finds it. */
export interface StartingDictionary {
  state: DictionaryState;
  /** A local dictionary of a cube with no time column serves one load, and is not stored. */
  kept: boolean;
  /** Whether all that the build adds to it are ids in their canonical spelling. */
  areIds: boolean;
}

/** Decimals of one scale are the same keys, whatever their precision. */
const keyTypeOf = (type: ColumnType): string =>
  typeName(type.kind === "decimal" ? { ...type, precision: MAX_STORED_DIGITS } : type);

/** Every dictionary that rows of these days may add to. It refuses one whose keys have another type. */
export function startingDictionaries(
  schema: CubeSchema,
  dayRows: readonly DayRows[],
  stored: ReadonlyMap<string, DictionaryState>,
): Map<string, StartingDictionary> {
  const days = [...new Set(dayRows.map(([day]) => day))];
  const found = new Map<string, StartingDictionary>();
  for (const { column, dictionary, scope } of schema.distinct) {
    const type = typeOf(schema, column);
    if (dictionary === null || type.kind === "unknown") continue;
    const kept = scope === "global" || schema.time !== null;
    const names =
      scope === "global" ? [dictionary] : days.map((day) => localDictionaryName(schema.name, dictionary, day));
    for (const name of names) {
      let state = found.get(name)?.state ?? forKeyType(kept ? stored.get(name) : undefined, keyTypeOf(type));
      // What builds add may go with its rows. Format 1 does not say where the earlier values came from, so they stay.
      if (scope === "global" && state.pinned === undefined) state = { ...state, pinned: state.size };
      requireSameKeyType(name, state, keyTypeOf(type));
      found.set(name, { state, kept, areIds: isIdType(type) && found.get(name)?.areIds !== false });
    }
  }
  return found;
}
