import type { Expression } from "./tree.ts";

/** Padding or repeating up to this count leaves text short. */
const SHORT_COUNT = 256;

/** Whether some part of an expression may make text far longer than any that it reads. */
export function makesLongText(expression: Expression): boolean {
  if (expression.kind !== "call") return false;
  const [, count] = expression.args;
  const grows = ["lpad", "rpad", "repeat"].includes(expression.name);
  return (
    (grows && !(count.kind === "constant" && Number(count.value) <= SHORT_COUNT)) || expression.args.some(makesLongText)
  );
}
