// A cube keeps each time as the start of its grain. This tells which expressions that leaves exact.
import { CLOCK_UNITS, isDateUnit, MICROS_PER_DAY, type TimeUnit } from "../values/calendar.ts";
import type { DataType, Interval, Value, Whole } from "../values/types.ts";
import { addWholes } from "../values/whole.ts";
import { zoneNamed, zoneOf } from "../values/zones.ts";
import { layoutFields, parseLayout, steadyUnit } from "./scalars/time-layouts.ts";
import { type Call, type Constant, columnsOf, type Expression, isConstant, TIMESTAMP } from "./tree.ts";

/** Every unit from a day up starts at a midnight, which is all that matters here. */
const lengthOf = (unit: TimeUnit): number => (isDateUnit(unit) ? MICROS_PER_DAY : CLOCK_UNITS[unit]);

const textOf = (arg: Expression): string => (arg as Constant).value as string;

/**
 * The first node whose value may differ between a timestamp column and the start of its grain, or nothing if the
 * expression gives the same on both.
 */
export function cutOfGrain(expression: Expression, column: string, grain: TimeUnit): Expression | undefined {
  const step = lengthOf(grain);
  const coarse = (unit: TimeUnit): boolean => lengthOf(unit) >= step;
  const zone = zoneOf(columnsOf(expression).find(({ name }) => name === column)?.type ?? TIMESTAMP);
  const onBoundary = (value: Value, type: DataType, shift = 0): boolean =>
    zoneOf(type).startOf(addWholes(value as Whole, shift), grain) === addWholes(value as Whole, shift);
  /** Whether the grains of a type start when the column's do. A clock reading here is one of the column's zone. */
  const sharesGrains = (type: DataType): boolean =>
    zoneOf(type) === zone || (zoneOf(type).isUtc && zone.isUtc) || (type.kind === "timestamp" && type.clock === true);
  // In a zone, 24 hours are not always a day.
  const wholeSteps = (arg: Expression): boolean => {
    if (!isConstant(arg) || arg.type.kind !== "interval") return false;
    const micros = (arg.value as Interval | null)?.microseconds ?? 0;
    return micros === 0 || (micros % step === 0 && (zone.isUtc || step < MICROS_PER_DAY));
  };
  const wholeStride = (arg: Expression): boolean => wholeSteps(arg) && (zone.isUtc || step < MICROS_PER_DAY);
  let cut: Expression | undefined;

  /** Whether a timestamp is always the start of a grain. */
  function aligned(node: Expression): boolean {
    if (!sharesGrains(node.type)) return false;
    if (node.kind !== "call") return isConstant(node) && (node.value === null || onBoundary(node.value, node.type));
    if (node.name === "date_trunc") return coarse(textOf(node.args[0]) as TimeUnit);
    if (node.name === "cast") {
      const { kind } = node.args[0].type;
      return kind === "timestamp" ? aligned(node.args[0]) : kind === "date" || kind === "unknown";
    }
    return (node.name === "+" || node.name === "-") && aligned(node.args[0]) && wholeSteps(node.args[1]);
  }

  /** Whether a call gives the same for its truncated arguments as for the true ones. */
  function hides({ name, type, args }: Call, truncated: boolean[]): boolean {
    switch (name) {
      case "is null":
        return true;
      case "cast":
        return type.kind === "date";
      case "date_trunc":
      case "date_diff":
        return coarse(textOf(args[0]) as TimeUnit);
      case "extract":
        return coarse(steadyUnit(textOf(args[0])));
      case "to_char":
      case "strftime":
        return layoutFields(parseLayout(name, textOf(args[1]))).every((field) => coarse(steadyUnit(field)));
      case "date_bin":
        return !truncated[0] && !truncated[2] && aligned(args[2]) && wholeStride(args[0]);
      case "<":
      case ">=":
        return !truncated[1] && aligned(args[1]);
      case ">":
      case "<=":
        if (!truncated[0]) return aligned(args[0]);
        if (!isConstant(args[1]) || !sharesGrains(args[1].type)) return false;
        return args[1].value === null || onBoundary(args[1].value, args[1].type, 1);
      default:
        return false;
    }
  }

  /** Whether a call's result is the truncation of its true result. */
  function carries({ name, type, args }: Call, truncated: boolean[]): boolean {
    if (type.kind !== "timestamp") return false;
    if (name === "+" || name === "-") return wholeSteps(args[1]);
    if (name === "cast") return sharesGrains(type);
    // Every zone in use is a whole number of minutes from every other.
    if (name === "timezone") return step <= CLOCK_UNITS.minute || (zone.isUtc && zoneNamed(textOf(args[0])).isUtc);
    const chooses = ["case", "coalesce", "greatest", "least"].includes(name);
    return chooses && args.every((arg, i) => truncated[i] || arg.type.kind === "boolean" || aligned(arg));
  }

  function isTruncated(node: Expression): boolean {
    if (node.kind !== "call") return node.kind === "column" && node.name === column && node.type.kind === "timestamp";
    const truncated = node.args.map(isTruncated);
    if (!truncated.includes(true) || hides(node, truncated)) return false;
    if (carries(node, truncated)) return true;
    cut ??= node;
    return false;
  }

  return isTruncated(expression) ? (cut ?? expression) : cut;
}
