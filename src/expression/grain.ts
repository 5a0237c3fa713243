// A cube keeps each time as the start of its grain. This tells which expressions that leaves exact.
import { CLOCK_UNITS, isDateUnit, MICROS_PER_DAY, type TimeUnit, timeOfDay } from "../values/calendar.ts";
import type { Interval, Value, Whole } from "../values/types.ts";
import { add } from "../values/whole.ts";
import { TIME_FIELDS, type TimeField } from "./bind/functions/time-fields.ts";
import { layoutParts } from "./bind/functions/to-char.ts";
import { type Call, type Constant, type Expression, isConstant } from "./tree.ts";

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
  const onBoundary = (value: Value, shift = 0): boolean => timeOfDay(add(value as Whole, shift)) % step === 0;
  const wholeSteps = (arg: Expression): boolean =>
    isConstant(arg) && arg.type.kind === "interval" && ((arg.value as Interval | null)?.microseconds ?? 0) % step === 0;
  let cut: Expression | undefined;

  /** Whether a timestamp is always the start of a grain. */
  function aligned(node: Expression): boolean {
    if (node.kind !== "call") return isConstant(node) && (node.value === null || onBoundary(node.value));
    if (node.name === "date_trunc") return coarse(textOf(node.args[0]) as TimeUnit);
    if (node.name === "cast") return node.args[0].type.kind === "date" || node.args[0].type.kind === "unknown";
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
        return coarse((TIME_FIELDS.get(textOf(args[0])) as TimeField).steadyFor);
      case "to_char":
      case "strftime":
        return layoutParts(name, textOf(args[1])).every((p) => typeof p === "string" || coarse(p.field.steadyFor));
      case "<":
      case ">=":
        return !truncated[1] && aligned(args[1]);
      case ">":
      case "<=":
        if (!truncated[0]) return aligned(args[0]);
        return isConstant(args[1]) && (args[1].value === null || onBoundary(args[1].value, 1));
      default:
        return false;
    }
  }

  /** Whether a call's result is the truncation of its true result. */
  function carries({ name, type, args }: Call, truncated: boolean[]): boolean {
    if (type.kind !== "timestamp") return false;
    if (name === "+" || name === "-") return wholeSteps(args[1]);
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
