import { type ObjectEntries, optional, safeParse, strictObject, unknown } from "valibot";
import { TriecubeError } from "../errors.ts";
import { suggestion } from "./names.ts";

/** Refuses an option that has no rule, or breaks it. A rule's message says what to give, as "a cube's name" does. */
export function requireOptions(call: string, options: unknown, rules: ObjectEntries): void {
  const [issue] = safeParse(strictObject(rules), options).issues ?? [];
  if (!issue) return;
  const name = issue.path?.[0].key as string | undefined;
  const invalid = (message: string): TriecubeError => new TriecubeError("INVALID_ARGUMENT", message);
  if (name === undefined) throw invalid(`${call} takes an object of options, not ${issue.received}.`);
  if (Object.hasOwn(rules, name)) throw invalid(`${name} is ${issue.received}. Give ${issue.message}.`);
  throw invalid(`${call} has no option ${JSON.stringify(name)}.${suggestion(name, Object.keys(rules))}`);
}

/** Refuses an option that is not among some names, whatever its value. */
export function requireKnownOptions(call: string, options: unknown, names: readonly string[]): void {
  requireOptions(call, options, Object.fromEntries(names.map((name) => [name, optional(unknown())])));
}
