// A local column has a dictionary for each day, or for each load of a cube with no time, so ids of two never meet.
import { TriecubeError } from "../../errors.ts";
import { DATE, type Expression } from "../../expression/tree.ts";
import { type CubeSchema, typeOf } from "../model/schema.ts";
import type { SegmentEntry } from "../segment/segment.ts";
import type { AggregateRequest, AggregateResult } from "./request.ts";

function refuse(column: string, cause: string): never {
  throw new TriecubeError(
    "UNANSWERABLE",
    `"${column}" has local scope, so ${cause}, or give it global scope in the model and load all files again with --replace all.`,
  );
}

export function dayKey(schema: CubeSchema, name: string): Expression {
  const time: Expression = { kind: "column", name, type: typeOf(schema, name) };
  return time.type.kind === "timestamp" ? { kind: "call", name: "cast", type: DATE, args: [time] } : time;
}

/** Throws if a request would mix the ids of two local dictionaries. `read` answers other requests on the same cube. */
export async function checkLocalColumns(
  schema: CubeSchema,
  segments: readonly SegmentEntry[],
  { filters, keys, aggregates }: AggregateRequest,
  read: (request: AggregateRequest) => Promise<AggregateResult>,
): Promise<void> {
  for (const aggregate of aggregates) {
    if (aggregate.kind !== "distinct" && aggregate.kind !== "ids") continue;
    const { column } = aggregate;
    if (!schema.distinct.some((distinct) => distinct.column === column && distinct.scope === "local")) continue;
    if (aggregate.kind === "ids") refuse(column, "its ids cannot be listed or combined. Use count(distinct)");
    if (!schema.time) {
      if (segments.some(({ load }) => load !== segments[0].load))
        refuse(column, "it cannot be counted across loads. Load all rows at once");
      continue;
    }
    const rows = { filters: [...filters, ...(aggregate.filters ?? [])], aggregates: [] };
    const plain = await read({ ...rows, keys });
    const daily = await read({ ...rows, keys: [...keys, dayKey(schema, schema.time.column)] });
    if (daily.groups > plain.groups)
      refuse(column, `it cannot be counted across days. Group by "${schema.time.column}" or filter to one day`);
  }
}
