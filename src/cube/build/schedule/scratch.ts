// Tasks hand bulk data to each other through scratch files, so that their messages hold only metadata.

import { TriecubeError } from "../../../errors.ts";
import { taskBytes } from "../../../kernel/arena.ts";
import { inParallel } from "../../../store/in-parallel.ts";
import { newFileName } from "../../../store/layout.ts";
import type { ScratchSpace } from "../../../store/store.ts";

const ARRAY_KINDS = { Uint8Array, Uint16Array, Uint32Array, Int32Array, BigInt64Array, Float64Array };
type ArrayKind = keyof typeof ARRAY_KINDS;
type TypedArray = InstanceType<(typeof ARRAY_KINDS)[ArrayKind]> | Uint8Array;

/** Where a typed array lies in a scratch file. */
export interface ArrayPlace {
  scratchFile: string;
  kind: ArrayKind;
  offset: number;
  length: number;
}

/** A value whose typed arrays may have been moved to a scratch file. */
export type Saved<Data> = Data extends ArrayBufferView
  ? Data | ArrayPlace
  : Data extends Map<infer Key, infer Entry>
    ? Map<Key, Saved<Entry>>
    : Data extends object
      ? { [Key in keyof Data]: Saved<Data[Key]> }
      : Data;

const ALIGNMENT = 8;

const isPlace = (value: object): value is ArrayPlace => "scratchFile" in value;
const bytesOf = ({ kind, length }: ArrayPlace): number => length * ARRAY_KINDS[kind].BYTES_PER_ELEMENT;

/** A copy of plain data in which `replace` has been applied to every array and place. */
function mapArrays(value: unknown, replace: (array: TypedArray | ArrayPlace) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (ArrayBuffer.isView(value) || isPlace(value)) return replace(value as TypedArray | ArrayPlace);
  if (value instanceof Map) return new Map(mapArrays([...value], replace) as [unknown, unknown][]);
  const copy = (Array.isArray(value) ? [] : {}) as Record<string, unknown>;
  for (const key of Object.keys(value)) copy[key] = mapArrays((value as typeof copy)[key], replace);
  return copy;
}

function arraysOf(value: unknown): (TypedArray | ArrayPlace)[] {
  const found = new Set<TypedArray | ArrayPlace>();
  mapArrays(value, (array) => found.add(array));
  return [...found];
}

/** The memory that the typed arrays of plain data take. */
export function byteLengthOf(value: unknown): number {
  return arraysOf(value).reduce((sum, array) => sum + (isPlace(array) ? bytesOf(array) : array.byteLength), 0);
}

/** A range of a saved array, with no reading. */
export function savedRange<Items extends ArrayBufferView>(saved: Saved<Items>, start: number, end: number) {
  const array = saved as TypedArray | ArrayPlace;
  if (!isPlace(array)) return array.subarray(start, end) as unknown as Saved<Items>;
  return { ...array, offset: array.offset + bytesOf({ ...array, length: start }), length: end - start } as Saved<Items>;
}

/** Saves and loads plain data. Nobody may change an array that went in or came out, as it may be the same one. */
export class Scratch {
  readonly #space: () => Promise<ScratchSpace>;
  #allowance: number;

  /** The first `allowance` bytes stay in memory, so that a small build never asks for the `space`. */
  constructor(space: () => Promise<ScratchSpace>, allowance = 0) {
    this.#space = space;
    this.#allowance = allowance;
  }

  async save<Data>(data: Data): Promise<Saved<Data>> {
    const bytes = byteLengthOf(data);
    if (bytes <= this.#allowance) {
      this.#allowance -= bytes;
      return data as Saved<Data>;
    }
    const { store, folder } = await this.#space();
    const scratchFile = `${folder}/${newFileName()}`;
    const places = new Map<unknown, ArrayPlace>();
    const parts: Uint8Array[] = [];
    let offset = 0;
    for (const array of arraysOf(data) as TypedArray[]) {
      const padding = -array.byteLength & (ALIGNMENT - 1);
      places.set(array, { scratchFile, kind: array[Symbol.toStringTag], offset, length: array.length });
      parts.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), new Uint8Array(padding));
      offset += array.byteLength + padding;
    }
    await store.create(scratchFile, parts);
    return mapArrays(data, (array) => places.get(array)) as Saved<Data>;
  }

  async load<Data>(saved: Saved<Data>): Promise<Data> {
    const places = arraysOf(saved).filter(isPlace);
    places.sort((a, b) =>
      a.scratchFile < b.scratchFile ? -1 : +(a.scratchFile > b.scratchFile) || a.offset - b.offset,
    );
    const runs: ArrayPlace[][] = [];
    places.forEach((place, i) => {
      const before = places[i - 1];
      const gap = before?.scratchFile === place.scratchFile ? place.offset - before.offset - bytesOf(before) : -1;
      if (gap >= 0 && gap < ALIGNMENT && before.offset % ALIGNMENT === 0) runs[runs.length - 1].push(place);
      else runs.push([place]);
    });
    const arrays = new Map((await inParallel(runs, (run) => this.#read(run))).flat());
    return mapArrays(saved, (array) => arrays.get(array as ArrayPlace) ?? array) as Data;
  }

  /** Reads neighbouring arrays with one request. */
  async #read(run: ArrayPlace[]): Promise<[ArrayPlace, TypedArray][]> {
    const { store } = await this.#space();
    const [{ scratchFile, offset }, last] = [run[0], run[run.length - 1]];
    const length = last.offset + bytesOf(last) - offset;
    const read = length ? await store.read(scratchFile, { offset, length }, taskBytes) : new Uint8Array();
    if (read?.length !== length) {
      const remedy = "Nothing was committed; run the build again.";
      throw new TriecubeError("IO", `The temporary file ${store.location}/${scratchFile} is gone or cut. ${remedy}`);
    }
    const { buffer, byteOffset } = read.byteOffset % ALIGNMENT ? new Uint8Array(read) : read;
    return run.map((place) => [
      place,
      new ARRAY_KINDS[place.kind](buffer as ArrayBuffer, byteOffset + place.offset - offset, place.length),
    ]);
  }
}
