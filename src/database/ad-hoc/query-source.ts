import { Build } from "../../cube/build/build.ts";
import { DEFAULT_MEMORY, type ExecutionOptions } from "../../cube/build/options.ts";
import type { BuildHost } from "../../cube/build/schedule/host.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { CubeCache } from "../../cube/scan/reader.ts";
import { parseSql } from "../../expression/parse/parser.ts";
import type { NamedColumn } from "../../expression/row-expression.ts";
import {
  type BadRow,
  type InputOptions,
  type InputTable,
  openInput,
  type Source,
  tableName,
} from "../../input/index.ts";
import { MemoryPool } from "../../runtime/memory-pool.ts";
import { sameName } from "../../sql/bind/fields.ts";
import { tablesNamedIn } from "../../sql/bind/statement.ts";
import { unbuilt } from "../../sql/catalog/cube.ts";
import type { Catalog } from "../../sql/index.ts";
import { memoryStore } from "../../store/memory-store.ts";
import { checkCallOptions } from "../call-options.ts";
import { chooseModel, DEFAULT_NAME } from "../load/choose-model.ts";
import { listStoppableInputs } from "../load/stoppable.ts";
import { emptyCube, withCube } from "../state/cube-state.ts";
import { StoredCube } from "../state/cube-table.ts";
import { distinctInputs } from "./distinct-inputs.ts";
import { fitQuery } from "./query-input.ts";

/** How to query a source that has no cube. */
export interface SourceQueryOptions extends InputOptions, ExecutionOptions {
  /** The table's name in the SQL. By default the one that `build` would give the cube. */
  table?: string;
  /** The values of `$1`, `$2` and so on. */
  params?: unknown[];
  /** Counts every file, where a second copy of one would be left out. */
  allowRepeats?: boolean;
}

/** A query may name columns that it never reads. */
function withNamed(schema: CubeSchema, columns: NamedColumn[]): CubeSchema {
  const named = columns.map(({ name, type }) => ({ name, type, declared: false }));
  return { ...schema, columns: [...new Map([...named, ...schema.columns].map((one) => [one.name, one])).values()] };
}

/** The name that a build would give the cube or, if the SQL uses it instead, that of the first file. */
async function tableNamed(sql: string, { name, label }: InputTable): Promise<string> {
  const stem = label.split(/[\\/]/).at(-1)?.split(".")[0] ?? "";
  const used = tablesNamedIn((await parseSql(sql)).statements);
  const own = name || DEFAULT_NAME;
  return [own, tableName(label), stem].find((candidate) => used.some((one) => sameName(candidate, one))) ?? own;
}

/** Builds, in memory and with no commit, a cube of the columns that a query needs. Unless `isRead`, it has no rows. */
export async function cubeForQuery(
  source: Source,
  sql: string,
  options: SourceQueryOptions,
  isRead = true,
): Promise<Catalog & { badRows: BadRow[] }> {
  checkCallOptions("querySource", options);
  const inputs = await listStoppableInputs(source, options.signal);
  const opened = await openInput(options.allowRepeats ? inputs : await distinctInputs(inputs), options);
  let build: Build | undefined;
  try {
    const table = options.table ?? (await tableNamed(sql, opened));
    const { model, columns, input } = await fitQuery(opened, sql, table, options.params);
    const { schema, lookups } = await chooseModel(input, undefined, { model }, true);
    if (!isRead) return { tables: [unbuilt(withNamed(schema, columns))], badRows: [] };
    const store = memoryStore();
    build = await Build.extract({ store, schema, input, lookups, transient: true }, options);
    const { segments, dictionaries } = await build.stage({ dictionaries: new Map(), cuboids: [] });
    const state = { ...emptyCube(withNamed(build.schema, columns)), segments };
    const contents = withCube({ cubes: new Map(), dictionaries }, state);
    const cache = new CubeCache(new MemoryPool(options.memory ?? DEFAULT_MEMORY));
    return {
      tables: [new StoredCube(store, contents, state, cache)],
      pool: cache.pool,
      scratch: (input.host as BuildHost | undefined)?.scratchSpace,
      badRows: build.badRows,
    };
  } finally {
    await Promise.all([build?.close(), opened.close()]);
  }
}
