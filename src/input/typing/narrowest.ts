import { scaleOf } from "../../values/decimal.ts";
import { MAX_DECLARED_DIGITS, MAX_STORED_DIGITS } from "../../values/type-names.ts";
import type { ColumnType } from "../../values/types.ts";
import { isWide, wideDecimal } from "../../values/wide-decimal.ts";
import { widen } from "../../values/widen.ts";
import { Origin } from "../batch/batch-builder.ts";
import type { ColumnRequest } from "../batch/split.ts";
import { holdsIds } from "./ids.ts";
import { hintsOf } from "./name-hints.ts";
import { Kind, type Survey, Trait } from "./survey.ts";

/** A double holds any number of this many digits. Past them a binary float's digits are noise. */
const DOUBLE_DIGITS = 15;
/** Codes that join two numbers with a point, as cookies do, have this many digits before it. */
const CODE_DIGITS = 8;

/** The integer or decimal type that holds every value, if there is one. */
function exactType({ traits, integerDigits, scale, writtenScale }: Survey, origins: number): ColumnType | undefined {
  if (traits & (Trait.Long | Trait.NotFinite)) return undefined;
  // Floats stay fractional even when all are whole, so that dividing them is no integer division.
  const least = origins & Origin.Float ? 1 : 0;
  const limit = origins & Origin.Float ? DOUBLE_DIGITS : MAX_STORED_DIGITS;
  // JSON's 5.0 is as whole as 5.
  const written = origins & Origin.Written ? scale : writtenScale;
  for (const places of [Math.max(written, scale, least), Math.max(scale, least)]) {
    if (places === 0) return traits & Trait.NotInteger ? undefined : { kind: "integer" };
    if (integerDigits + places <= limit) return { kind: "decimal", precision: integerDigits + places, scale: places };
  }
  return undefined;
}

/** Whether values have digits that a double would lose, and so are no prints of binary floats. */
function passesDouble({ traits, integerDigits }: Survey, floor: ColumnType): boolean {
  if (traits & Trait.Precise || scaleOf(floor) >= MAX_STORED_DIGITS) return true;
  return integerDigits > DOUBLE_DIGITS && !(traits & Trait.Exponent);
}

/** The wide decimal that holds every value, if there is one. */
function wideType({ traits, integerDigits, scale, writtenScale }: Survey, floor: ColumnType): ColumnType | undefined {
  const least = Math.max(scale, scaleOf(floor));
  const places = [Math.max(writtenScale, least), least].find((count) => integerDigits + count <= MAX_DECLARED_DIGITS);
  return places === undefined || traits & Trait.NotFinite ? undefined : wideDecimal(places);
}

/** Whether long numbers are no codes. A long whole number may be one, and so may `1234567890.1234567890` in text. */
function isQuantity({ traits, integerDigits }: Survey, origins: number, { name }: ColumnRequest): boolean {
  const mayBeTwoNumbers = integerDigits >= CODE_DIGITS && !(origins & (Origin.Scalar | Origin.HugeDouble));
  return hintsOf(name).isAmount || ((traits & Trait.Marked) !== 0 && !mayBeTwoNumbers);
}

/** The narrowest type that holds a column's values and those of `request.atLeast`. */
export function narrowestType(kind: number, survey: Survey, origins: number, request: ColumnRequest): ColumnType {
  const { role, atLeast = { kind: "unknown" } } = request;
  const floor: ColumnType = atLeast.kind === "text" ? { kind: "unknown" } : atLeast;
  if (!survey.fits) return floor;
  if (kind === Kind.Boolean) return { kind: "boolean" };
  if (kind === Kind.Time) {
    return { kind: survey.traits & Trait.Clock || floor.kind === "timestamp" ? "timestamp" : "date" };
  }
  const exact = exactType(survey, origins);
  // 1.1 and 1.10 are two versions, or two ids.
  const isLabel = role !== "measure" && (holdsIds(request) || hintsOf(request.name).isVersion);
  const hasFractions = (exact?.kind !== "integer" || survey.writtenScale > 0) && !(origins & Origin.Float);
  if (isLabel && hasFractions && floor.kind !== "decimal" && floor.kind !== "double") return { kind: "text" };
  const type = exact && (widen(floor, exact) ?? exact);
  if (type?.kind === "integer") return type;
  if (type?.kind === "decimal" && survey.integerDigits + type.scale <= MAX_STORED_DIGITS) return type;
  if (isWide(floor)) return wideType(survey, floor) ?? floor;
  if (origins & Origin.Float || floor.kind === "double") return { kind: "double" };
  const wide = passesDouble(survey, floor) ? wideType(survey, floor) : undefined;
  if (wide && (role || floor.kind === "decimal" || isQuantity(survey, origins, request))) return wide;
  // Long codes are never rounded.
  const isLong = survey.integerDigits > DOUBLE_DIGITS || survey.traits & Trait.Long;
  const isFloat = survey.traits & Trait.Exponent || origins & Origin.HugeDouble;
  return !role && isLong && !isFloat ? { kind: "text" } : (wide ?? { kind: "double" });
}
