import { type BaseIssue, safeParse } from "valibot";
import { parseTypeName } from "../../values/type-names.ts";
import { isZone } from "../../values/zones.ts";
import { modelError, quotedName } from "./errors.ts";
import { expanded, type Model } from "./model.ts";
import { MODEL_SHAPE } from "./shape.ts";

/** A union's own issue says little. The branch that got furthest into the value names the real fault. */
function deepest(issue: BaseIssue<unknown>): { keys: unknown[]; message: string } {
  const keys = issue.path?.map(({ key }) => key) ?? [];
  const branch = issue.issues?.find(({ path }) => path);
  if (!branch) return { keys, message: issue.message };
  const inner = deepest(branch);
  return { keys: [...keys, ...inner.keys], message: inner.message };
}

function placeOf(keys: unknown[]): string {
  return keys.map((key, i) => (typeof key === "number" ? `[${key}]` : `${i ? "." : ""}${key}`)).join("");
}

/** Throws unless `zone` names a time zone. */
export function checkZone(zone: string): void {
  if (typeof zone === "string" && isZone(zone)) return;
  throw modelError("time.zone", `is ${quotedName(zone)}, which is no time zone. Give a name such as Europe/Madrid.`);
}

function checkValues({ time, types = {}, lookups = [], merge, rows, details, key }: Model): void {
  const needsRows = details?.length ? "details" : key && "key";
  if (rows === false && needsRows) {
    throw modelError(needsRows, 'needs the row table, which "rows": false (--no-rows) leaves out. Remove one of them.');
  }
  const zone = time ? expanded(time).zone : undefined;
  if (zone !== undefined) checkZone(zone);
  for (const [column, type] of Object.entries(types)) {
    if (parseTypeName(String(type))) continue;
    throw modelError(
      `types.${column}`,
      `is ${quotedName(type)}. Give text, integer, decimal(p,s) with up to 38 digits, double, boolean, date, timestamp or uint32.`,
    );
  }
  for (const [index, { on }] of lookups.entries()) {
    if (Object.keys(on).length === 0) throw modelError(`lookups[${index}].on`, 'is empty. Give { "column": "key" }.');
  }
  if (merge?.spans?.some((span, i, spans) => i > 0 && (span <= spans[i - 1] || span % spans[i - 1] !== 0))) {
    throw modelError(
      "merge.spans",
      `is ${quotedName(merge.spans)}. Make each a multiple of the one before, as in [7, 28].`,
    );
  }
}

/** Checks all that can be checked without data, and gives the model back. */
export function validateModel(json: unknown): Model {
  const { issues } = safeParse(MODEL_SHAPE, json);
  if (issues) {
    // A misspelt key is the likely cause of a missing one, so it is reported first.
    const { keys, message } = deepest(issues.find(({ expected }) => expected === "never") ?? issues[0]);
    throw modelError(placeOf(keys), message);
  }
  // Valibot's copy would lack a column that is called `constructor` or `__proto__`.
  const model = json as Model;
  checkValues(model);
  return model;
}
