// Shows what a build would make, and writes nothing.
import { Build } from "../../cube/build/build.ts";
import { cuboidNames, listCuboids, requiredCuboids } from "../../cube/cuboids/lattice.ts";
import { modelError } from "../../cube/model/errors.ts";
import { resolveModel } from "../../cube/model/resolve.ts";
import type { CubeSchema } from "../../cube/model/schema.ts";
import { validateModel } from "../../cube/model/validate.ts";
import { openInput, type Source } from "../../input/index.ts";
import { memoryStore } from "../../store/memory-store.ts";
import { chooseModel } from "../load/choose-model.ts";
import type { BuildOptions } from "../load/options.ts";

/** How to plan: as for a first build. */
export type PlanOptions = Omit<BuildOptions, "append" | "replace">;

/** A cuboid that the model allows. Its figures are estimates, and `null` with no data. */
export interface PlannedCuboid {
  dimensions: string[];
  /** The distinct combinations of its dimensions. */
  rows: number | null;
  bytes: number | null;
  /** Whether a build would make it. With no data, only those that are always built are known. */
  built: boolean;
}

/** What a first build would make. */
export interface Plan {
  cube: string;
  /** The input's rows. */
  rows: number | null;
  /** The whole store: the rows, the cuboids that would be built, and the dictionaries. */
  bytes: number | null;
  rowBytes: number | null;
  dictionaryBytes: number | null;
  /** The base first. With data and thousands of allowed cuboids, only those that the planner weighed. */
  cuboids: PlannedCuboid[];
}

function planWithoutData(schema: CubeSchema): Plan {
  const required = requiredCuboids(schema).length;
  const isBaseBuilt = schema.rows === false || schema.cuboids.some(({ length }) => length === schema.dimensions.length);
  const cuboids = listCuboids(schema).map((cuboid, i) => ({
    dimensions: cuboidNames(schema, cuboid),
    rows: null,
    bytes: null,
    built: i === 0 ? isBaseBuilt : i < required,
  }));
  return { cube: schema.name, rows: null, bytes: null, rowBytes: null, dictionaryBytes: null, cuboids };
}

/** With no rows to go by, a lookup has the columns that the model names. */
async function resolveAlone(given: unknown): Promise<CubeSchema> {
  const model = validateModel(given);
  if (model.dimensions === undefined) {
    throw modelError("dimensions", "is left out, and there is no data to infer it from. List them, or give a file.");
  }
  const named = [...model.dimensions, ...(model.lookups ?? []).flatMap(({ on }) => Object.keys(on))];
  const lookups = (model.lookups ?? []).map(({ name, on, derived = [] }) => {
    const qualified = named
      .filter((column) => column.startsWith(`${name}.`))
      .map((column) => column.slice(name.length + 1));
    return [...new Set([...Object.values(on), ...derived, ...qualified])].map((column) => ({
      name: column,
      type: { kind: "unknown" as const },
    }));
  });
  return resolveModel(model, { sample: { rows: 0, estimatedRows: 0, columns: [] }, columnsMayGrow: true, lookups });
}

export async function plan(source: Source | undefined, options: PlanOptions): Promise<Plan> {
  if (source === undefined) return planWithoutData(await resolveAlone(options.model));
  const opened: { close(): Promise<unknown> }[] = [];
  try {
    const input = await openInput(source, options);
    opened.push(input);
    const chosen = await chooseModel(input, undefined, options, true);
    opened.push(chosen);
    options.onModel?.(chosen.choice);
    const build = await Build.extract(
      { store: memoryStore(), schema: chosen.schema, input, lookups: chosen.lookups },
      options,
    );
    opened.push(build);
    const estimate = await build.estimate();
    if (!estimate) return planWithoutData(build.schema);
    const { cuboids, dictionaryBytes, rowBytes } = estimate;
    const bytes = cuboids.reduce((sum, cuboid) => sum + (cuboid.built ? cuboid.bytes : 0), dictionaryBytes + rowBytes);
    return { cube: build.schema.name, rows: build.coverage().rows, bytes, rowBytes, dictionaryBytes, cuboids };
  } finally {
    for (const resource of opened.reverse()) await resource.close();
  }
}
