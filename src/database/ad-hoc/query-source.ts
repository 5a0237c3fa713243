import { Build } from "../../cube/build/build.ts";
import { type BuildOptions, DEFAULT_MEMORY } from "../../cube/build/options.ts";
import { CubeCache } from "../../cube/scan/reader.ts";
import { type BadRow, type InputOptions, openInput, type Source } from "../../input/index.ts";
import { MemoryPool } from "../../runtime/memory-pool.ts";
import type { Catalog } from "../../sql/index.ts";
import { memoryStore } from "../../store/memory-store.ts";
import { checkCallOptions } from "../call-options.ts";
import { chooseModel, DEFAULT_NAME } from "../load/choose-model.ts";
import { zippedTwins } from "../load/repeats/zipped-twins.ts";
import { listStoppableInputs } from "../load/stoppable.ts";
import { emptyCube, withCube } from "../state/cube-state.ts";
import { StoredCube } from "../state/cube-table.ts";
import { fitQuery } from "./query-input.ts";

/** How to query a source that has no cube. */
export interface SourceQueryOptions extends InputOptions, BuildOptions {
  /** The table's name in the SQL. By default the first file's, up to the first dot, or else `events`. */
  table?: string;
  /** The values of `$1`, `$2` and so on. */
  params?: unknown[];
}

/** Builds, in memory and with no commit, the one cuboid that a query needs. */
export async function cubeForQuery(
  source: Source,
  sql: string,
  options: SourceQueryOptions,
): Promise<Catalog & { badRows: BadRow[] }> {
  checkCallOptions("querySource", options);
  const inputs = await listStoppableInputs(source, options.signal);
  const twins = await zippedTwins(inputs);
  const opened = await openInput(
    inputs.filter((input) => !twins.includes(input)),
    options,
  );
  let build: Build | undefined;
  try {
    const table = options.table ?? (opened.name || DEFAULT_NAME);
    const { model, columns, input } = await fitQuery(opened, sql, table, options.params);
    const { schema, lookups } = await chooseModel(input, undefined, { model }, true);
    const store = memoryStore();
    build = await Build.extract({ store, schema, input, lookups }, options);
    const { segments, dictionaries } = await build.stage({ dictionaries: new Map(), cuboids: [] });
    // A query may name columns that it never reads.
    const named = columns.map(({ name, type }) => ({ name, type, declared: false }));
    const known = new Map([...named, ...build.schema.columns].map((column) => [column.name, column]));
    const state = { ...emptyCube({ ...build.schema, columns: [...known.values()] }), segments };
    const contents = withCube({ cubes: new Map(), dictionaries }, state);
    const cache = new CubeCache(new MemoryPool(options.memory ?? DEFAULT_MEMORY));
    return { tables: [new StoredCube(store, contents, state, cache)], badRows: build.badRows };
  } finally {
    await Promise.all([build?.close(), opened.close()]);
  }
}
