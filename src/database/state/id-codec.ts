// Between a distinct column's values and its ids.
import { thenRemodel } from "../../cube/model/commands.ts";
import { withIdTypes } from "../../cube/model/id-types.ts";
import { type DistinctColumn, typeOf } from "../../cube/model/schema.ts";
import { fromKeyBytes, packedType, toKeyBytes } from "../../dictionary/keys/bytes.ts";
import { MISSING } from "../../dictionary/trie/trie.ts";
import { TriecubeError } from "../../errors.ts";
import { findOtherSpellings, mayHoldOtherSpellings } from "../../global-dictionary/id-forms.ts";
import { DictionaryReader } from "../../global-dictionary/reader.ts";
import { emptyDictionary } from "../../global-dictionary/state.ts";
import type { Store } from "../../store/store.ts";
import type { PackedValues } from "../../values/coded-column.ts";
import { canonicalId, isIdType } from "../../values/id-spellings.ts";
import { fits64Bits, pack, unpack } from "../../values/packed.ts";
import type { Value } from "../../values/types.ts";
import type { CubeState, StoreContents } from "./cube-state.ts";

export interface IdCodec {
  decode(ids: Uint32Array): Promise<Value[]>;
  decodePacked(ids: Uint32Array): Promise<PackedValues>;
  extremeIds(count: number, greatest: boolean): Promise<Uint32Array>;
  /** Gives `null` for a value that has no id. */
  encode(values: Value[]): Promise<(number | null)[]>;
}

const READY_MADE_IDS: IdCodec = {
  decode: async (ids) => Array.from(ids),
  decodePacked: async (ids) => BigInt64Array.from(ids, BigInt),
  extremeIds: async () => new Uint32Array(),
  encode: async (values) => values.map((value) => (typeof value === "number" && value >>> 0 === value ? value : null)),
};

const isCanonical = (value: Value): boolean => typeof value === "string" && canonicalId(value) === value;

export function idCodec(store: Store, contents: StoreContents, state: CubeState, column: string): IdCodec {
  const { dictionary, scope } = state.schema.distinct.find((entry) => entry.column === column) as DistinctColumn;
  if (dictionary === null) return READY_MADE_IDS;
  if (scope === "local") {
    throw new TriecubeError(
      "UNANSWERABLE",
      `The ids of the local column ${JSON.stringify(column)} can be counted, but not matched with values. Give it global scope in the model, ${thenRemodel({ location: store.location, ...state })}`,
    );
  }
  const stored = contents.dictionaries.get(dictionary);
  if (!stored && state.published) {
    throw new TriecubeError(
      "UNANSWERABLE",
      `This copy was published without the values of ${JSON.stringify(column)}. Count them instead, or publish with --dictionaries.`,
    );
  }
  const type = typeOf(withIdTypes(state.schema), column);
  const reader = new DictionaryReader(store, stored ?? emptyDictionary(type.kind));
  const decodePacked = async (ids: Uint32Array): Promise<PackedValues> =>
    fromKeyBytes(await reader.decode(ids), packedType(pack([], type)));
  const encodeAsWritten = async (values: Value[]): Promise<(number | null)[]> => {
    const canBeKey = (value: Value): boolean => value !== null && (typeof value !== "bigint" || fits64Bits(value));
    const ids = await reader.encode(toKeyBytes(pack(values.filter(canBeKey), type)));
    let next = 0;
    return values.map((value) => (canBeKey(value) ? ids[next++] : MISSING)).map((id) => (id === MISSING ? null : id));
  };
  return {
    decodePacked,
    extremeIds: (count, greatest) => reader.extremeIds(count, greatest),
    decode: async (ids) => unpack(await decodePacked(ids), type),
    async encode(values) {
      const ids = await encodeAsWritten(values);
      if (!stored || !isIdType(type) || !mayHoldOtherSpellings(stored)) return ids;
      // An older version, or `dict add`, may have stored an id in a spelling that no query lists.
      const found = new Set(values.flatMap((value, i) => (ids[i] === null ? [] : canonicalId(value as string))));
      const absent = [...ids.keys()].filter((i) => isCanonical(values[i]) && !found.has(values[i] as string));
      if (absent.length === 0) return ids;
      const texts = absent.map((i) => values[i] as string);
      const spellings = await findOtherSpellings(store, stored, texts);
      const others = await encodeAsWritten(spellings.flat());
      let next = 0;
      for (const [i, { length }] of spellings.entries()) {
        ids[absent[i]] = others.slice(next, next + length).find((id) => id !== null) ?? null;
        next += length;
      }
      return ids;
    },
  };
}
