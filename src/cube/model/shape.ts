// The shape of a model, from which both its validation and its JSON Schema come.
import * as v from "valibot";
import { suggestion } from "../../values/names.ts";
import { MAX_DIMENSIONS } from "./model.ts";

const described = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.pipe(schema, v.description(description));

const optional = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(described(schema, description));

function settings<Entries extends v.ObjectEntries>(entries: Entries) {
  const keys = Object.keys(entries).filter((key) => key !== "$schema");
  return v.strictObject(entries, ({ expected, received, input }) => {
    if (expected === "never") {
      return `is not a setting.${suggestion(String(input), keys) || ` The settings are ${keys.join(", ")}.`}`;
    }
    return input === undefined ? "is missing." : `is ${received}. Give an object with ${keys.join(", ")}.`;
  });
}

const wanting = (what: string) => (issue: { received: string }) => `is ${issue.received}. Give ${what}.`;
const text = (what: string) => v.pipe(v.string(wanting(what)), v.minLength(1, `is empty. Give ${what}.`));
const list = <Item extends v.GenericSchema>(item: Item) => v.array(item, wanting("a list in [brackets]"));
const byColumn = (what: string) => v.record(v.string(), text(what), wanting(`an object from column names to ${what}`));
const oneOf = (...options: string[]) => v.picklist(options, wanting(`one of ${options.join(", ")}`));

function whole(least: number) {
  const message = wanting(`a whole number of ${least} or more`);
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message));
}

const column = text("a column's name");
const columns = list(column);
const columnOr = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.union([column, settings({ column, ...entries })], wanting('a column\'s name, or an object with "column"'));

const time = columnOr({
  grain: optional(oneOf("day", "hour", "minute"), "How finely times are kept. A day by default."),
  zone: optional(text("a time zone"), "An IANA name such as Europe/Madrid. UTC by default."),
});

const distinct = columnOr({
  dictionary: optional(text("a dictionary's name"), "The global dictionary. The column's name by default."),
  scope: optional(
    oneOf("global", "local"),
    "A local column has a dictionary for each day, and no roll-up across days.",
  ),
});

const lookup = settings({
  name: described(text("a name"), "The lookup's name in SQL. Its columns are name.column."),
  file: optional(text('a path, or the data as "source"'), "A path, relative to the model's file."),
  source: optional(v.unknown(), "For the API only: the lookup's rows."),
  on: described(byColumn("the lookup's key columns"), "From each column of the cube to the lookup's key column."),
  derived: optional(columns, "The columns that queries reach through the keys. All of them by default."),
});

const group = settings({
  includes: optional(columns, "The dimensions that this group's cuboids are made of. All of them by default."),
  mandatory: optional(columns, "Dimensions that every cuboid of the group has."),
  hierarchies: optional(list(columns), "Chains, from coarse to fine, of which a cuboid has a prefix."),
  joints: optional(list(columns), "Sets of which a cuboid has all or none."),
  maxDimensions: optional(whole(0), "A cap that counts a hierarchy or joint as one and mandatory dimensions as none."),
});

const merge = settings({
  spans: optional(list(whole(2)), "Window lengths in days, each a multiple of the one before. [] turns merging off."),
  recentDays: optional(whole(0), "How many of the newest days to leave alone."),
});

const tooManyDimensions = ({ received }: { received: string }): string =>
  `lists ${received} columns, and a cube has at most ${MAX_DIMENSIONS} dimensions. Leave some out, or derive them from a lookup.`;

export const MODEL_SHAPE = settings({
  $schema: v.optional(v.string()),
  name: described(text("the table's name"), "The table's name in SQL."),
  time: optional(v.nullable(time), "The column that cuts the cube into days, or null for none."),
  dimensions: optional(
    v.pipe(columns, v.maxLength(MAX_DIMENSIONS, tooManyDimensions)),
    "The columns to filter and group by.",
  ),
  distinct: optional(list(distinct), "The columns whose different values are counted."),
  measures: optional(columns, "The numeric columns whose sum, min, max, avg and count are kept."),
  details: optional(columns, "Further columns to keep in the row table only: usable in any query, and in no cuboid."),
  rows: optional(v.boolean(wanting("true or false")), "false keeps cuboids only, for logs too large to keep."),
  key: optional(v.nullable(column), "A row whose key the cube already holds for that day is dropped."),
  computed: optional(byColumn("SQL expressions"), "SQL expressions over a row, usable wherever a column is."),
  where: optional(v.nullable(text("a SQL condition")), "A SQL condition for the rows to keep."),
  types: optional(byColumn("types"), "text, integer, decimal(p,s), double, boolean, date, timestamp or uint32."),
  lookups: optional(list(lookup), "Small tables that are joined to the rows while they are built."),
  groups: optional(list(group), "Aggregation groups, which limit the cuboids that may be built."),
  cuboids: optional(list(columns), "Cuboids that are always built."),
  retention: optional(v.nullable(settings({ days: whole(1) })), "Each build drops the days older than this."),
  merge: optional(merge, "How builds merge small segments into larger ones."),
});
