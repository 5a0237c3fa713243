// The explorer's Worker. It owns every database, so that the page stays responsive.
import { expose } from "comlink";
import {
  type BuildProgress,
  type CubeInfo,
  type Database,
  type FunnelOptions,
  type InputOptions,
  inferModel,
  type Model,
  open,
  type ResultValue,
  type RetentionOptions,
  type StoreInfo,
} from "../../../src/database/index.ts";
import { TriecubeError } from "../../../src/errors.ts";
import { openInput } from "../../../src/input/index.ts";
import { CsvWriter } from "../../../src/output/csv.ts";
import { cellText } from "../../../src/output/json.ts";
import { sampleEvents } from "../../../src/sample/events.ts";
import { httpStore } from "../../../src/store/http-store.ts";
import { POINTER_PATH } from "../../../src/store/layout.ts";
import { typeName } from "../../../src/values/type-names.ts";
import { indexedDbStore } from "../indexed-db-store.ts";

/** The place of the store that is served beside the page. Any other place names a store in IndexedDB. */
const SERVED = "served";
/** Each built cube has a store of its own, so that deleting it leaves none of its ids behind. */
const OWN_PREFIX = "explorer:";
const DATABASE_PREFIX = "triecube:";
const SHOWN_ROWS = 500;
const SAMPLE = { rows: 600_000, users: 80_000, days: 90, seed: 1 };

/** A cube that can be explored. */
export interface Cube extends CubeInfo {
  place: string;
  /** Whether it is kept in this browser. */
  own: boolean;
  dictionaries: StoreInfo["dictionaries"];
}

const served = httpStore(new URL("store/", location.href));
const databases = new Map<string, Promise<Database>>();
let building: AbortController | undefined;

function databaseAt(place: string): Promise<Database> {
  const database = databases.get(place) ?? open(place === SERVED ? served : indexedDbStore(place));
  databases.set(place, database);
  return database;
}

const engine = {
  /** Every cube, and what kept any store from opening. */
  async cubes(): Promise<{ cubes: Cube[]; problems: string[] }> {
    const names = (await indexedDB.databases()).flatMap(({ name }) => name ?? []);
    const places = names
      .filter((name) => name.startsWith(DATABASE_PREFIX + OWN_PREFIX))
      .map((name) => name.slice(DATABASE_PREFIX.length));
    // A static host may refuse a missing folder in any way.
    if (await served.read(POINTER_PATH).catch(() => undefined)) places.unshift(SERVED);
    const found = { cubes: [] as Cube[], problems: [] as string[] };
    for (const place of places) {
      try {
        const { cubes, dictionaries } = await (await databaseAt(place)).info();
        found.cubes.push(...cubes.map((cube) => ({ ...cube, place, own: place !== SERVED, dictionaries })));
      } catch (error) {
        if (!(error instanceof TriecubeError)) throw error;
        found.problems.push(error.message);
      }
    }
    return found;
  },

  sample: (): File => new File([...sampleEvents(SAMPLE)], "sample.csv"),

  /** The inferred model, and every column of the file. */
  async inspect(
    file: File,
    options: InputOptions,
  ): Promise<{ model: Model<never>; columns: { name: string; type: string }[] }> {
    const { model } = await inferModel(file, options);
    const input = await openInput(file, options);
    const { columns } = await input.sample().finally(() => input.close());
    return { model, columns: columns.map(({ name, type }) => ({ name, type: typeName(type) })) };
  },

  /** Builds a cube in this browser, in place of any of the same name, and gives its place. */
  async build(
    file: File,
    model: Model<never>,
    options: InputOptions,
    onProgress: (progress: BuildProgress) => void,
  ): Promise<string> {
    const place = OWN_PREFIX + model.name.toLowerCase();
    const database = await databaseAt(place);
    building = new AbortController();
    await database.build(file, {
      ...options,
      model,
      replace: "all",
      signal: building.signal,
      onProgress: (progress) => onProgress(progress),
    });
    await database.vacuum({ keep: 0 });
    return place;
  },

  cancel: (): void => building?.abort(),

  forget(place: string): Promise<unknown> {
    databases.delete(place);
    const request = indexedDB.deleteDatabase(DATABASE_PREFIX + place);
    return new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(undefined);
      request.onerror = () => reject(request.error);
    });
  },

  /** Rows as lists of plain values. */
  async rows(place: string, sql: string, params: unknown[]): Promise<ResultValue[][]> {
    const { columns, rows } = await (await databaseAt(place)).query(sql, params);
    return rows.map((row) => columns.map(({ name }) => row[name]));
  },

  /** A user's query: its first rows as text, its time and its plan. */
  async run(place: string, sql: string) {
    const database = await databaseAt(place);
    const start = performance.now();
    const { columns, rows } = await database.query(sql);
    const milliseconds = performance.now() - start;
    const shown = rows
      .slice(0, SHOWN_ROWS)
      .map((row) => columns.map(({ name }) => (row[name] === null ? null : cellText(row[name]))));
    return { columns, shown, count: rows.length, milliseconds, plan: await database.explain(sql) };
  },

  /** A query's whole result, as CSV that is safe to open in a spreadsheet. */
  async csv(place: string, sql: string): Promise<Blob> {
    const { columns, rows } = await (await databaseAt(place)).query(sql);
    const writer = new CsvWriter(false);
    const lines = [
      columns.map(({ name }) => writer.field(name, true)),
      ...rows.map((row) => columns.map(({ name, type }) => writer.field(row[name], type === "text"))),
    ];
    return new Blob(
      lines.map((fields) => `${fields.join(",")}\n`),
      { type: "text/csv" },
    );
  },

  retention: async (place: string, options: RetentionOptions) => (await databaseAt(place)).retention(options),

  funnel: async (place: string, options: FunnelOptions) => (await databaseAt(place)).funnel(options),
};

export type Engine = typeof engine;

expose(engine);
