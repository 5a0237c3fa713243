// Copies one snapshot to a store that others may read, without the values behind its ids.
import type { CubeSchema, DistinctColumn } from "../../cube/model/schema.ts";
import { TriecubeError } from "../../errors.ts";
import { columnsNamedBy } from "../../expression/row-expression.ts";
import { copyFiles } from "../../store/copy.ts";
import { Snapshots } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { filesOf } from "../../store/used-files.ts";
import { vacuum } from "../../store/vacuum.ts";
import { foldName, suggestion } from "../../values/names.ts";
import {
  type CubeState,
  cubesOf,
  type DatabaseContext,
  emptyCube,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";

/** What to publish. */
export interface PublishOptions {
  /** Only this cube. All of them by default. */
  cube?: string;
  /** The distinct columns whose values readers may see, or `true` for all. None by default. */
  dictionaries?: boolean | string[];
}

/** What the copy holds. */
export interface PublishReport {
  cubes: string[];
  dictionaries: string[];
  files: number;
}

/** Where else than in its dictionary a distinct column's values are stored, if anywhere. */
function otherCopy({ dimensions, derived, measures, lookups }: CubeSchema, { column, dictionary }: DistinctColumn) {
  if (dictionary === null) return "its uint32 ids are its values";
  if (dimensions.includes(column) || derived.some((entry) => entry.column === column)) return "it is also a dimension";
  if (measures.includes(column)) return "it is also a measure, with its least and greatest values";
  const lookup = lookups.find(
    ({ name, on, columns }) =>
      on.some(([host]) => host === column) || columns.some((own) => `${name}.${own}` === column),
  );
  return lookup && `the lookup ${JSON.stringify(lookup.name)} holds its values`;
}

function exposedColumns(cubes: CubeState[], { dictionaries = false }: PublishOptions): DistinctColumn[] {
  const columns = cubes.flatMap(({ schema }) => schema.distinct);
  if (!Array.isArray(dictionaries)) return dictionaries === true ? columns : [];
  return dictionaries.flatMap((name) => {
    const named = columns.filter(({ column }) => foldName(column) === foldName(name));
    if (named.length > 0) return named;
    const help = suggestion(
      name,
      columns.map(({ column }) => column),
    );
    throw new TriecubeError("INVALID_ARGUMENT", `${JSON.stringify(name)} is no distinct column.${help}`);
  });
}

/** Leaves out the names of the builder's files, and SQL that may spell out ids, as `user_id <> 'qa'` does. */
async function publicSchema(schema: CubeSchema, exposed: DistinctColumn[]): Promise<CubeSchema> {
  const hidden = schema.distinct.filter((entry) => !exposed.includes(entry)).map(({ column }) => foldName(column));
  const isPublic = async (sql: string): Promise<boolean> =>
    (await columnsNamedBy(sql)).every((name) => !hidden.includes(foldName(name)));
  const computed: CubeSchema["computed"] = [];
  for (const formula of schema.computed) if (await isPublic(formula.sql)) computed.push(formula);
  const where = schema.where !== null && (await isPublic(schema.where)) ? schema.where : null;
  return { ...schema, computed, where, lookups: schema.lookups.map((lookup) => ({ ...lookup, file: undefined })) };
}

async function publicContents(snapshot: StoreContents, options: PublishOptions): Promise<StoreContents> {
  const isWhole = options.cube === undefined && snapshot.cubes.size > 0;
  const cubes = isWhole ? cubesOf(snapshot) : [requireCube(snapshot, options.cube)];
  const exposed = exposedColumns(cubes, options);
  for (const { schema } of cubes) {
    for (const entry of schema.distinct) {
      const reason = !exposed.includes(entry) && otherCopy(schema, entry);
      if (!reason) continue;
      throw new TriecubeError(
        "INVALID_ARGUMENT",
        `Publishing would expose the values of ${JSON.stringify(entry.column)}, as ${reason}. If readers may see them, add --dictionaries ${entry.column}.`,
      );
    }
  }
  const isExposed = (name: string): boolean =>
    exposed.some(({ dictionary, scope }) => scope === "global" && dictionary === name);
  const dictionaries = new Map([...snapshot.dictionaries].filter(([name]) => isExposed(name)));
  // Receipts name the files of the machine that built the cube.
  const stripped = await Promise.all(
    cubes.map(async (cube): Promise<CubeState> => {
      const schema = await publicSchema(cube.schema, exposed);
      return { ...emptyCube(schema), segments: cube.segments, lookups: cube.lookups, published: true };
    }),
  );
  return stripped.reduce(withCube, { dictionaries, cubes: new Map() });
}

function checkTarget(target: Store, base: StoreContents): void {
  const cubes = cubesOf(base);
  if (cubes.length > 0 ? cubes.every(({ published }) => published) : base.dictionaries.size === 0) return;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `${target.location} holds a store that was not published, and would lose it. Publish to an empty folder.`,
  );
}

export function publish(
  { snapshots }: DatabaseContext,
  target: Store,
  options: PublishOptions,
): Promise<PublishReport> {
  const copy = new Snapshots<CubeState>(target);
  return snapshots.read(async (snapshot) => {
    const contents = await publicContents(snapshot, options);
    const files = await filesOf(snapshots.store, contents);
    await copy.commit("publish", async (base) => {
      checkTarget(target, base);
      await copyFiles(snapshots.store, target, files.keys());
      return contents;
    });
    // Anyone can fetch an earlier version, which may hold values or days that are now withheld.
    await vacuum(copy, { keep: 0 });
    return { cubes: [...contents.cubes.keys()], dictionaries: [...contents.dictionaries.keys()], files: files.size };
  });
}
