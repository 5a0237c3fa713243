// JSON paths as DuckDB, MySQL and BigQuery write them: `$.os.name`, `$.items[0]`, `$."a key"`.
import { ExpressionError, quoted } from "./sql-text.ts";

const STEP = /\."([^"]*)"|\.([^.[*"][^.[]*)|\[#?(-?\d+)\]/gy;

/** The keys of a path. Any other text is one key, as PostHog's `$os` is. */
export function keysOfPath(text: string): string[] {
  if (!/^\$[.[]/.test(text)) return [text];
  const steps = [...text.slice(1).matchAll(STEP)];
  if (steps.map(([step]) => step).join("") === text.slice(1)) return steps.map(([, ...keys]) => keys.join(""));
  throw new ExpressionError(
    `The path ${quoted(text)} is not supported. Name each key, as in '$.items[0].id'.`,
    "UNSUPPORTED",
  );
}

/** The functions that are an arrow by another name. */
export const ARROW_FUNCTIONS = new Map([
  ["json_extract", "->"],
  ["json_extract_string", "->>"],
  ["json_extract_scalar", "->>"],
]);
