// The planner checks the arguments of these, as only it knows which dictionary a bitmap's ids are from.
import type { DataType } from "../../../values/types.ts";
import { BITMAP_SCALARS } from "../../scalars/bitmaps.ts";
import { BOOLEAN, type Expression, INTEGER } from "../../tree.ts";
import { type Builder, expectCount, wrongTypes } from "./signature.ts";

function resultOf(name: string, args: Expression[]): DataType {
  if (name === "bitmap_count" || name.endsWith(" size")) return INTEGER;
  if (name === "bitmap has") return BOOLEAN;
  if (name === "bitmap ids") return { kind: "array", element: INTEGER };
  return (args.find(({ type }) => type.kind === "bitmap") ?? args[0]).type;
}

const ofBitmaps: Builder = (args, _, name) => {
  expectCount(name, args, 1, Infinity);
  const sets = name === "bitmap has" ? args.slice(0, 1) : args;
  if (sets.some(({ type }) => type.kind !== "bitmap" && type.kind !== "unknown")) throw wrongTypes(name, args);
  // Not folded, as a constant that held a bitmap would be no plain data.
  return { kind: "call", name, type: resultOf(name, args), args };
};

export const BITMAPS: Record<string, Builder> = Object.fromEntries(
  Object.keys(BITMAP_SCALARS).map((name) => [name, ofBitmaps]),
);
