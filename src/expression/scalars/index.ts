import { ARRAY_SCALARS } from "./arrays.ts";
import { BITMAP_SCALARS } from "./bitmaps.ts";
import { BIT_SCALARS } from "./bits.ts";
import { DATE_SCALARS } from "./dates.ts";
import { FAILURE_SCALARS } from "./failure.ts";
import { JSON_SCALARS } from "./json.ts";
import { MATH_SCALARS } from "./math.ts";
import { REGEX_SCALARS } from "./regex.ts";
import type { Scalar } from "./scalar.ts";
import { TEXT_SCALARS } from "./text.ts";

export const SCALARS: ReadonlyMap<string, Scalar> = new Map(
  [
    TEXT_SCALARS,
    MATH_SCALARS,
    BIT_SCALARS,
    DATE_SCALARS,
    REGEX_SCALARS,
    JSON_SCALARS,
    ARRAY_SCALARS,
    BITMAP_SCALARS,
    FAILURE_SCALARS,
  ].flatMap(Object.entries),
);
