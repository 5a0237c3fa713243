import { toRowFilters } from "../../../src/cube/rows/push-down.ts";
import { CubeCache } from "../../../src/cube/scan/cube-cache.ts";
import { resultValues } from "../../../src/cube/scan/result-columns.ts";
import { requireCube } from "../../../src/database/state/cube-state.ts";
import { StoredCube } from "../../../src/database/state/cube-table.ts";
import { bindRowExpression } from "../../../src/expression/row-expression.ts";
import { conjuncts } from "../../../src/expression/tree.ts";
import { Checkpoint } from "../../../src/runtime/checkpoint.ts";
import { MemoryPool } from "../../../src/runtime/memory-pool.ts";
import { Snapshots } from "../../../src/store/snapshots.ts";
import { valuesOf } from "../../../src/vector/convert.ts";
import { Workspace } from "../../../src/vector/workspace.ts";

/** The newest version of a store's only cube. */
export async function cubeOf(store, memory = 2 ** 28) {
  const snapshot = await new Snapshots(store).newest();
  return new StoredCube(store, snapshot, requireCube(snapshot), new CubeCache(new MemoryPool(memory)));
}

/** The groups of a cuboid request, each as its keys and then its aggregates. */
export const groupsOf = ({ parts }) =>
  parts.flatMap(({ length, columns }) => {
    const values = columns.map(resultValues);
    return Array.from({ length }, (_, group) => values.map((column) => column[group]));
  });

/** The filters of a SQL condition, all of which the scan must take. */
export async function filtersOf({ schema }, sql) {
  const condition = await bindRowExpression(sql, schema.columns, { condition: true, zone: schema.time?.zone });
  const { filters, rest } = toRowFilters(schema, conjuncts(condition));
  if (rest.length > 0) throw new Error(`The scan does not take all of: ${sql}`);
  return filters;
}

/** Scanned rows as arrays of the engine's values, with ids as the values that they stand for. */
export async function scanRows(cube, columns, filters = [], share = undefined) {
  const workspace = new Workspace(new MemoryPool(2 ** 28));
  const found = columns.map(() => []);
  for await (const batch of cube.rows.scan({ columns, filters, share }, { workspace, checkpoint: new Checkpoint() })) {
    for (const [i, name] of columns.entries()) found[i].push(valuesOf(batch.columns.get(name), workspace.arena()));
  }
  workspace.close();
  const decoded = await Promise.all(
    columns.map(async (name, i) => {
      const values = found[i].flat();
      if (!cube.schema.distinct.some(({ column, scope }) => column === name && scope === "global")) return values;
      const keys = await cube.decode(name, Uint32Array.from(values.filter((id) => id !== null)));
      let next = 0;
      return values.map((id) => (id === null ? null : keys[next++]));
    }),
  );
  return decoded[0].map((_, row) => decoded.map((values) => values[row]));
}
