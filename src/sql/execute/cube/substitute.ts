// Puts the results of subqueries into a plan. A plan is plain data, so one walk serves every kind of node.
import { call } from "../../../expression/bind/call.ts";
import { type Call, type Expression, isConstant } from "../../../expression/tree.ts";

/** Fields that hold values or types, and no expression. */
const INERT = new Set(["type", "value", "rows", "source"]);

function isPlaceholder(item: object): item is Call {
  return "args" in item && "kind" in item && item.kind === "call" && (item as Call).args.length === 0;
}

/** Adds to `names` those of the calls with no arguments, which stand for the results of subqueries. */
export function placeholdersIn(item: unknown, names = new Set<string>(), seen = new Set<unknown>()): Set<string> {
  if (typeof item !== "object" || item === null || seen.has(item)) return names;
  seen.add(item);
  if (isPlaceholder(item)) return names.add(item.name);
  for (const [field, part] of Object.entries(item)) if (!INERT.has(field)) placeholdersIn(part, names, seen);
  return names;
}

/** `onCopy` is told of each part that changes. */
export function substitute<Item>(
  root: Item,
  results: Map<string, Expression>,
  onCopy?: (original: object, copy: object) => void,
): Item {
  const done = new Map<object, unknown>();

  function copied(item: object): unknown {
    if (isPlaceholder(item)) return results.get(item.name) ?? item;
    const entries = Object.entries(item);
    const changed = entries.map(([field, part]) => (INERT.has(field) ? part : visit(part)));
    if (changed.every((part, i) => part === entries[i][1])) return item;
    if (Array.isArray(item)) return changed;
    const copy = Object.fromEntries(entries.map(([field], i) => [field, changed[i]]));
    onCopy?.(item, copy);
    const isFoldable = copy.kind === "call" && copy.args.every(isConstant);
    return isFoldable ? { ...call(copy.name, copy.type, copy.args), location: copy.location } : copy;
  }

  function visit(item: unknown): unknown {
    if (typeof item !== "object" || item === null) return item;
    if (!done.has(item)) done.set(item, copied(item));
    return done.get(item);
  }

  return visit(root) as Item;
}
