// The schema of a published copy: a cube's own, without what readers must not see.
import { qualified } from "../../cube/model/lookups.ts";
import {
  type CubeSchema,
  dimensionNames,
  type LookupSchema,
  rowColumns,
  summedMeasures,
} from "../../cube/model/schema.ts";
import { columnsNamedBy } from "../../expression/row-expression.ts";
import { foldName } from "../../values/names.ts";
import { isPersonalName } from "./personal-data.ts";

const keyColumns = (lookup: LookupSchema): string[] => lookup.on.map(([, key]) => qualified(lookup, key));

/** The columns whose values a copy would hold as they are, if nothing were left out. */
export function visibleColumns(schema: CubeSchema, withRows: boolean): string[] {
  const ids = new Set(schema.distinct.map(({ column }) => column));
  const ofRows = withRows ? rowColumns(schema).filter((name) => !ids.has(name)) : [];
  const all = [...dimensionNames(schema), ...summedMeasures(schema), ...ofRows, ...schema.lookups.flatMap(keyColumns)];
  return [...new Set(all)].filter((name) => name !== schema.time?.column);
}

/** A lookup's keys hold the values of their hosts, so they are private if those are. */
export function keysOfPrivateHosts({ lookups }: CubeSchema, isPrivate: (column: string) => boolean): string[] {
  const keys: string[] = [];
  for (const lookup of lookups) {
    for (const [host, key] of lookup.on) if (isPrivate(host) || keys.includes(host)) keys.push(qualified(lookup, key));
  }
  return keys;
}

/** The formulas that queries may repeat, with the columns that they read. One that may spell out a person is left out. */
async function publicFormulas(schema: CubeSchema, shown: Set<string>, hidden: Set<string>, withRows: boolean) {
  const formulas: { formula: CubeSchema["computed"][number]; sources: string[] }[] = [];
  for (const formula of schema.computed.filter(({ column }) => shown.has(column))) {
    const named = (await columnsNamedBy(formula.sql)).map(foldName);
    const isNamed = (name: string): boolean => named.some((one) => `.${foldName(name)}`.endsWith(`.${one}`));
    const sources = schema.columns.map(({ name }) => name).filter(isNamed);
    const isArithmetic = !withRows && !/['$]|\d{5}/.test(formula.sql);
    const isHarmless = (name: string): boolean => isArithmetic && !hidden.has(name) && !isPersonalName(name);
    if (sources.every((name) => shown.has(name) || isHarmless(name))) formulas.push({ formula, sources });
  }
  return formulas;
}

/** `hidden` are the columns whose values stay behind. A distinct column among them is still counted. */
export async function publicSchema(schema: CubeSchema, hidden: Set<string>, withRows: boolean): Promise<CubeSchema> {
  const visible = [...visibleColumns(schema, withRows), ...schema.distinct.map(({ column }) => column)];
  const shown = new Set(visible.filter((name) => !hidden.has(name)));
  if (schema.time) shown.add(schema.time.column);
  const isShown = (name: string): boolean => shown.has(name);

  const lookups = schema.lookups
    .filter((lookup) => keyColumns(lookup).every(isShown))
    .map(({ name, on, columns }) => ({
      name,
      on,
      columns: columns.filter((own) => isShown(qualified({ name }, own))),
    }));
  const ofLookups = new Set(lookups.flatMap((lookup) => lookup.columns.map((own) => qualified(lookup, own))));
  const derived = schema.derived.filter(({ column, hosts }) => ofLookups.has(column) && hosts.every(isShown));
  const formulas = await publicFormulas(schema, shown, hidden, withRows);
  const known = new Set([
    ...shown,
    ...schema.distinct.map(({ column }) => column),
    ...formulas.flatMap(({ sources }) => sources),
    ...lookups.flatMap(({ on }) => on.map(([host]) => host)),
  ]);
  return {
    name: schema.name,
    columns: schema.columns.filter(({ name }) => known.has(name)),
    time: schema.time,
    // A derived column whose host stays behind is a dimension of its own.
    dimensions: dimensionNames(schema).filter(
      (name) => isShown(name) && !derived.some(({ column }) => column === name),
    ),
    derived,
    distinct: schema.distinct,
    measures: schema.measures.filter(isShown),
    ...(withRows && schema.rows !== false ? { details: schema.details?.filter(isShown) } : { rows: false }),
    computed: formulas.map(({ formula }) => formula),
    where: null,
    lookups,
    groups: [],
    cuboids: [],
  };
}
