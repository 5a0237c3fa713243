// Copies one snapshot to a store that others may read, without what tells who its users are.
import type { CubeSchema } from "../../cube/model/schema.ts";
import { openSegments } from "../../cube/segment/directory.ts";
import { TriecubeError } from "../../errors.ts";
import type { Catalog } from "../../sql/index.ts";
import { copyFiles } from "../../store/copy.ts";
import type { Snapshot } from "../../store/manifest.ts";
import { Snapshots } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { filesOf } from "../../store/used-files.ts";
import { vacuum } from "../../store/vacuum.ts";
import { foldName, suggestion } from "../../values/names.ts";
import {
  type CubeState,
  cubesOf,
  type DatabaseContext,
  requireCube,
  type StoreContents,
  withCube,
} from "../state/cube-state.ts";
import { copyCube } from "./copy-cube.ts";
import { type CubeSurvey, findPrivateColumns } from "./private-columns.ts";
import { keysOfPrivateHosts, publicSchema, visibleColumns } from "./public-schema.ts";
import { Secret, shuffleSide } from "./secret.ts";

/** What to publish. */
export interface PublishOptions {
  /** Only this cube. All of them by default. */
  cube?: string;
  /** The distinct columns whose values readers may see, or `true` for all. None by default. */
  dictionaries?: boolean | string[];
  /** Columns whose values readers may see although they single users out. */
  include?: string[];
  /** Whether the copy has the row table, and with it each row's exact time and details. */
  rows?: boolean;
}

/** What the copy holds. */
export interface PublishReport {
  cubes: string[];
  dictionaries: string[];
  /** The columns whose values readers see. */
  columns: { cube: string; column: string }[];
  /** The columns whose values stayed behind since they single users out. */
  leftOut: { cube: string; column: string; reason: string }[];
  files: number;
}

function requireNames(names: string[], known: string[], kind: string): string[] {
  return names.flatMap((name) => {
    const found = known.filter((column) => foldName(column) === foldName(name));
    if (found.length > 0) return found;
    throw new TriecubeError("INVALID_ARGUMENT", `${JSON.stringify(name)} is no ${kind}.${suggestion(name, known)}`);
  });
}

/** The columns that the options let readers see. */
function allowedColumns(schemas: CubeSchema[], { dictionaries = false, include = [] }: PublishOptions): Set<string> {
  const ids = schemas.flatMap(({ distinct }) => distinct.map(({ column }) => column));
  const columns = schemas.flatMap((schema) => schema.columns.map(({ name }) => name));
  const named = Array.isArray(dictionaries)
    ? requireNames(dictionaries, ids, "distinct column")
    : dictionaries
      ? ids
      : [];
  const allowed = new Set([...named, ...requireNames(include, columns, "column")]);
  const bare = schemas
    .flatMap(({ distinct }) => distinct)
    .find((id) => id.dictionary === null && !allowed.has(id.column));
  if (!bare) return allowed;
  throw new TriecubeError(
    "INVALID_ARGUMENT",
    `Publishing would expose the values of ${JSON.stringify(bare.column)}, as its uint32 ids are its values. If readers may see them, add --dictionaries ${bare.column}.`,
  );
}

/** A cube's public schema, and why each private column is left out of it. */
async function screenCube(survey: CubeSurvey, allowed: Set<string>, withRows: boolean) {
  const { schema } = survey.cube;
  const unnamed = (column: string): boolean => !allowed.has(column);
  const ids = schema.distinct.map(({ column }) => column).filter(unnamed);
  const ofAllowedHosts = keysOfPrivateHosts(schema, (host) => allowed.has(host));
  const visible = visibleColumns(schema, withRows).filter(
    (column) => unnamed(column) && !ofAllowedHosts.includes(column),
  );
  const reasons = await findPrivateColumns(survey, visible);
  for (const key of keysOfPrivateHosts(schema, (host) => reasons.has(host) || ids.includes(host)).filter(unnamed)) {
    reasons.set(key, "it is the key of a lookup of people");
  }
  return {
    cube: survey.cube,
    reasons,
    schema: await publicSchema(schema, new Set([...ids, ...reasons.keys()]), withRows),
  };
}

/** The `shuffleSide` of each dictionary that stays behind. Cubes that share one must get the same numbers. */
async function shuffleSides(store: Store, cubes: CubeState[], shown: Set<string>): Promise<Map<string, number>> {
  const sides = new Map<string, number>();
  for (const { schema, segments } of cubes) {
    for (const { name, universe } of (await openSegments(store, segments)).flatMap(({ distinct }) => distinct)) {
      const dictionary = schema.distinct.find(({ column }) => column === name)?.dictionary;
      if (dictionary && !shown.has(dictionary))
        sides.set(dictionary, Math.max(sides.get(dictionary) ?? 0, shuffleSide(universe)));
    }
  }
  return sides;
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
  catalogOf: (snapshot: Snapshot<CubeState>, cube: CubeState) => Catalog,
  target: Store,
  options: PublishOptions,
): Promise<PublishReport> {
  const { store } = snapshots;
  const copy = new Snapshots<CubeState>(target);
  return snapshots.read(async (snapshot) => {
    checkTarget(target, await copy.newest());
    const isWhole = options.cube === undefined && snapshot.cubes.size > 0;
    const cubes = isWhole ? cubesOf(snapshot) : [requireCube(snapshot, options.cube)];
    const withRows = options.rows === true;
    const allowed = allowedColumns(
      cubes.map(({ schema }) => schema),
      options,
    );
    const screened: Awaited<ReturnType<typeof screenCube>>[] = [];
    for (const cube of cubes) {
      screened.push(
        await screenCube({ store, cube, catalogOf: (part) => catalogOf(snapshot, part) }, allowed, withRows),
      );
    }
    const shownIds = cubes
      .flatMap(({ schema }) => schema.distinct)
      .filter(({ column, scope }) => allowed.has(column) && scope === "global");
    const shown = new Set(shownIds.flatMap(({ dictionary }) => dictionary ?? []));
    const dictionaries = new Map([...snapshot.dictionaries].filter(([name]) => shown.has(name)));
    const [secret, sides] = [await Secret.of(store), await shuffleSides(store, cubes, shown)];

    let contents: StoreContents = { dictionaries, cubes: new Map() };
    await copy.commit("publish", async (base) => {
      checkTarget(target, base);
      contents = { dictionaries, cubes: new Map() };
      await copyFiles(store, target, (await filesOf(store, contents)).keys());
      for (const { cube, schema } of screened) {
        const copied = await copyCube(
          { source: store, target, secret, cube, schema, sides },
          base.cubes.get(schema.name),
        );
        contents = withCube(contents, copied);
      }
      return contents;
    });
    // Anyone can fetch an earlier version, which may hold values or days that are now withheld.
    await vacuum(copy, { keep: 0 });
    return {
      cubes: [...contents.cubes.keys()],
      dictionaries: [...dictionaries.keys()],
      columns: screened.flatMap(({ schema }) => {
        const columns = [schema.time?.column ?? [], visibleColumns(schema, withRows)].flat();
        return columns.map((column) => ({ cube: schema.name, column }));
      }),
      leftOut: screened.flatMap(({ schema, reasons }) =>
        Array.from(reasons, ([column, reason]) => ({ cube: schema.name, column, reason })),
      ),
      files: (await filesOf(target, contents)).size,
    };
  });
}
