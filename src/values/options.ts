// The one way in which calls check their options.
import * as v from "valibot";
import { TriecubeError } from "../errors.ts";
import { suggestion } from "./names.ts";

/** A rule for a number that may be left out. `wanted` says what to give. */
function numberRule(holds: (value: number) => boolean, wanted: string): v.GenericSchema {
  return v.optional(v.custom((value) => typeof value === "number" && holds(value), wanted));
}

/** The rules that several calls share. Each lets its option be left out. */
export const OPTION = {
  flag: v.optional(v.boolean("true or false")),
  callback: v.optional(v.function("a function")),
  signal: v.optional(v.instance(AbortSignal, "an AbortSignal")),
  cube: v.optional(v.string("a cube's name")),
  days: v.optional(v.string("2026-01-03, FROM..TO or all")),
  count: numberRule((count) => count >= 0 && Math.floor(count) === count, "a whole number, 0 or more"),
  bytes: numberRule((bytes) => bytes > 0, "a number of bytes"),
  milliseconds: numberRule((milliseconds) => milliseconds >= 0, "0 or more milliseconds"),
};

/** Refuses an option that has no rule, or breaks it. A rule's message says what to give, as "a cube's name" does. */
export function requireOptions(call: string, options: unknown, rules: v.ObjectEntries): void {
  const [issue] = v.safeParse(v.strictObject(rules), options).issues ?? [];
  if (!issue) return;
  const name = issue.path?.[0].key as string | undefined;
  const invalid = (message: string): TriecubeError => new TriecubeError("INVALID_ARGUMENT", message);
  if (name === undefined) throw invalid(`${call} takes an object of options, not ${issue.received}.`);
  if (Object.hasOwn(rules, name)) throw invalid(`${name} is ${issue.received}. Give ${issue.message}.`);
  throw invalid(`${call} has no option ${JSON.stringify(name)}.${suggestion(name, Object.keys(rules))}`);
}
