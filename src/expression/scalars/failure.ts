import type { SqlFault } from "../../errors.ts";
import { ExpressionError } from "../sql-text.ts";
import type { Scalar } from "./scalar.ts";

/** For the planner: an error that is raised only if a row comes to need the value. */
export const FAILURE_SCALARS: Record<string, Scalar> = {
  fail: {
    compute(message: string, fault: SqlFault | "") {
      throw new ExpressionError(message, "INVALID_SQL", undefined, fault || undefined);
    },
  },
};
