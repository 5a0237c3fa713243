// Analyses work on bitmaps, so whatever they count needs integer ids.
import { Bitmap } from "../bitmap/bitmap.ts";
import { BitmapBuilder } from "../bitmap/builder.ts";
import type { CubeTable } from "../cube/scan/request.ts";
import { present, type ResultValue } from "../values/present.ts";
import { typeName } from "../values/type-names.ts";
import type { ColumnType } from "../values/types.ts";

export interface ValueRows {
  types: string[];
  rows: ResultValue[][];
}

/** For each combination of `keys`, a set for each filter: the values of `member` in the rows that pass it. */
export interface SetQuery {
  keys: string[];
  member: string;
  /** An empty one passes every row. */
  filters: string[];
  run(keys: string[], aggregates: string[]): Promise<ValueRows>;
}

export interface KeyedSets {
  keyTypes: string[];
  rows: { key: ResultValue[]; sets: Bitmap[] }[];
}

export interface MemberIds {
  /** The type of the values, once sets have been read. */
  readonly type: string;
  readSets(query: SetQuery): Promise<KeyedSets>;
  decode(ids: number[]): Promise<ResultValue[]>;
}

export const NOBODY: Bitmap = Bitmap.from([]);

export const sameKey = (a: ResultValue[], b: ResultValue[]): boolean => a.every((value, i) => Object.is(value, b[i]));

const filtered = (aggregate: string, filter: string): string => `${aggregate}${filter && ` filter (where ${filter})`}`;

/** The ids that a distinct column has in the cube. */
export class StoredIds implements MemberIds {
  readonly type: string;
  readonly decode: MemberIds["decode"];

  constructor(table: CubeTable, column: string, type: ColumnType) {
    this.type = typeName(type);
    this.decode = async (ids) => present({ type, values: await table.decode(column, Uint32Array.from(ids)) });
  }

  async readSets({ keys, member, filters, run }: SetQuery): Promise<KeyedSets> {
    const aggregates = filters.map((filter) => filtered(`bitmap_agg(${member})`, filter));
    const { types, rows } = await run(keys, aggregates);
    return {
      keyTypes: types.slice(0, keys.length),
      rows: rows.map((row) => ({
        key: row.slice(0, keys.length),
        sets: row.slice(keys.length).map((set) => (set as Bitmap | null) ?? NOBODY),
      })),
    };
  }
}

/** Numbers the values of any other column or expression, as they are met. */
export class ExpressionIds implements MemberIds {
  type = "unknown";
  readonly #ids = new Map<unknown, number>();
  readonly #values: ResultValue[] = [];

  #idOf(value: ResultValue): number {
    // One result gives as numbers what another, with larger values beside them, gives as bigints.
    const key = typeof value === "string" ? value : String(value);
    const id = this.#ids.get(key) ?? this.#values.push(value) - 1;
    this.#ids.set(key, id);
    return id;
  }

  async readSets({ keys, member, filters, run }: SetQuery): Promise<KeyedSets> {
    const flags = filters.map((filter) => (filter ? `bool_or(${filter})` : "true"));
    const { types, rows } = await run([...keys, member], flags);
    this.type = types[keys.length];
    const groups: { key: ResultValue[]; builders: BitmapBuilder[] }[] = [];
    const open = (key: ResultValue[]): void =>
      void groups.push({ key, builders: filters.map(() => new BitmapBuilder()) });
    if (keys.length === 0) open([]);
    for (const row of rows) {
      if (groups.length === 0 || !sameKey(groups[groups.length - 1].key, row)) open(row.slice(0, keys.length));
      if (row[keys.length] === null) continue;
      const id = this.#idOf(row[keys.length]);
      for (const [i, builder] of groups[groups.length - 1].builders.entries()) {
        if (row[keys.length + 1 + i]) builder.add(id);
      }
    }
    return {
      keyTypes: types.slice(0, keys.length),
      rows: groups.map(({ key, builders }) => ({ key, sets: builders.map((builder) => builder.finish()) })),
    };
  }

  async decode(ids: number[]): Promise<ResultValue[]> {
    return ids.map((id) => this.#values[id]);
  }
}
