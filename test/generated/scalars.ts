// Seeded scalar expressions. They stay clear of the differences from DuckDB that docs/expressions.md lists.
import { either, literal } from "./dialects.ts";
import { EVENTS, TEXTS } from "./tables.ts";

/** An `integer` is small and divides as one. An `exact` number is any integer or decimal. */
export const KINDS = ["text", "integer", "exact", "double", "boolean", "date", "timestamp"];

const COMPARISONS = ["=", "<>", "<", "<=", ">", ">=", "!=", "is distinct from", "is not distinct from"];
const DATE_FIELDS = ["year", "quarter", "month", "week", "day", "dow", "isodow", "doy", "isoyear", "decade", "century"];
const PATTERNS = ["%", "_", "a%", "%b", "%a%", "_b%", "__", "", "%_%_%", "é%", "%京", "%i%e%", "a!%b", "a!_%"];
const INTERVALS = [
  "1 day",
  "7 days",
  "1 month",
  "-2 months",
  "1 year",
  "36 hours",
  "2 weeks 90 minutes",
  "1 day 02:30:00",
];

/** `columns` lists, for some kinds, the SQL that may stand at a leaf. `days` are days that the table has. */
export function scalars(random, columns, days) {
  const { below, chance, pick } = random;
  const several = (make, most = 3) => Array.from({ length: 1 + below(most) }, make).join(", ");
  const not = () => pick(["", "not "]);

  const constants = {
    text: () => literal(pick(chance(0.7) ? TEXTS : [...EVENTS, "Lyon", "s1", "搜索"])),
    integer: () => `(${below(11) - 3})`,
    exact: () => pick(["0", "1.25", "(-2.5)", "0.05", "100", "19.990", "9007199254740993", "(-9223372036854775807)"]),
    double: () => `${below(40) / 4}::double precision`,
    boolean: () => pick(["true", "false"]),
    date: () => `date '${pick(days)}'`,
    timestamp: () => `timestamp '${pick(days)} ${pick(["00:00:00", "12:30:00", "23:59:59.5"])}'`,
  };
  const nulls = { exact: "decimal(9,2)", double: "double precision" };

  function leaf(kind) {
    if (columns[kind]?.length > 0 && chance(0.8)) return pick(columns[kind]);
    return chance(0.05) ? `null::${nulls[kind] ?? kind}` : constants[kind]();
  }

  /** Times are also written as bare strings beside a value that has the type. */
  const constantFor = (kind) => constants[kind]().replace(/^(date|timestamp) /, (word) => pick([word, ""]));

  const anyKind = [
    (e, kind) => `case when ${e("boolean")} then ${e(kind)} ${pick(["", `else ${e(kind)} `])}end`,
    (e, kind) => `case when ${e("boolean")} then ${e(kind)} when ${e("boolean")} then null else ${e(kind)} end`,
    (e, kind) => `case ${e("integer")} when ${below(3)} then ${e(kind)} when ${e("integer")} then ${e(kind)} end`,
    (e, kind) => `coalesce(${e(kind)}, ${e(kind)})`,
    (e, kind) => `nullif(${e(kind)}, ${e(kind)})`,
    (e, kind) => `${pick(["greatest", "least"])}(${e(kind)}, ${e(kind)})`,
  ];

  const forms = {
    text: [
      (e) => `${pick(["upper", "lower", "trim", "ltrim", "rtrim", "reverse"])}(${e("text")})`,
      (e) => `substring(${e("text")} from ${1 + below(3)} for ${below(3)})`,
      (e) => `substr(${e("text")}, ${1 + below(3)})`,
      (e) =>
        `trim(${pick(["both", "leading", "trailing"])} ${pick(["'a'", "'ab '", "'\u{1f600}北'"])} from ${e("text")})`,
      (e) => `(${e("text")} || ${e(pick(["text", "text", "integer", "date"]))})`,
      (e) => `concat(${several(() => e(pick(["text", "integer"])))})`,
      (e) => `concat_ws(${e("text")}, ${several(() => e("text"))})`,
      (e) => `${pick(["left", "right"])}(${e("text")}, ${e("integer")})`,
      (e) => `replace(${e("text")}, ${e("text")}, ${pick(["'$&'", "''", "'é'"])})`,
      (e) => `${pick(["lpad", "rpad"])}(${e("text")}, ${below(6)}, ${pick(["'0'", "'x\u{1f600}'"])})`,
      (e) => `split_part(${e("text")}, ${pick(["'a'", "' '", "'i'"])}, ${pick([1, 2, -1])})`,
      (e) => `cast(${e(pick(["integer", "date", "timestamp", "boolean"]))} as text)`,
      (e) => `${e("exact")}::decimal(30, ${1 + below(3)})::varchar`,
      (e) => `strftime(${e("timestamp")}, '%Y-%m-%d %H:%M:%S %j %G-%V')`,
      (e) => ((day) => either(`to_char(${day}, 'YYYY/MM')`, `strftime(${day}, '%Y/%m')`))(e("date")),
    ],
    integer: [
      (e) => `(${e("integer")} ${pick(["+", "-", "*"])} ${e("integer")})`,
      (e) => `(${e("integer")} ${pick(["/", "%"])} nullif(${e("integer")}, 0))`,
      (e) => `${pick(["abs", "-"])}(${e("integer")})`,
      (e) => `${pick(["length", "char_length"])}(${e("text")})`,
      (e) => `position(${e("text")} in ${e("text")})`,
      (e) => `(${e("date")} - ${e("date")})`,
      (e) => `extract(${pick(DATE_FIELDS)} from ${e("date")})::int`,
      (e) => `${e(pick(["boolean", "double"]))}::integer`,
      (e) => `${e("integer")}::text::bigint`,
      (e) => `date_diff('${pick(["day", "month", "quarter", "year"])}', ${e("date")}, ${e("date")})`,
    ],
    exact: [
      (e) => e("integer"),
      (e) => `(${e("exact")} ${pick(["+", "-"])} ${e("exact")})`,
      (e) => `(${e("exact")} * ${pick([e("integer"), "0.2", "(-1.5)"])})`,
      // DuckDB turns to doubles for the remainder of a decimal that is as wide as it allows.
      (e) => `(${e("exact")}::decimal(30, 4) % ${pick(["7", "0.3", "(-2)"])})`,
      (e) => `${pick(["abs", "-", "round", "floor", "ceil", "trunc", "sign"])}(${e("exact")}::decimal(30, 4))`,
      (e) => `round(${e("exact")}::decimal(30, 4), ${below(5) - 1})`,
      (e) => `cast(${e("exact")} as numeric(30, ${below(3)}))`,
      (e) => `${pick(["year", "month", "day", "quarter", "dayofweek"])}(${e(pick(["date", "timestamp"]))})`,
      (e) => `date_part('${pick(["hour", "minute", ...DATE_FIELDS])}', ${e("timestamp")})`,
    ],
    double: [
      (e) => `(${e("double")} ${pick(["+", "-"])} ${e(pick(["double", "integer"]))})`,
      (e) => `(${e("double")} ${pick(["* 3", "/ 4", "* -0.5"])})`,
      (e) => `${pick(["abs", "round", "floor", "ceil", "trunc"])}(${e("double")})`,
      (e) => `${e("integer")}::double precision`,
    ],
    boolean: [
      (e) => `(${e("boolean")} ${pick(["and", "or"])} ${e("boolean")})`,
      (e) => `(${e("boolean")} or ${e("boolean")} and not ${e("boolean")})`,
      (e) => `(${e("boolean")} is ${not()}${pick(["true", "false", "unknown"])})`,
      (e) => `(${e(pick(KINDS))} is ${not()}null)`,
      (e, _, kind) => `(${e(kind)} ${pick(COMPARISONS)} ${e(kind)})`,
      (e, _, kind) => `(${e(kind)} ${pick(COMPARISONS)} ${constantFor(kind)})`,
      (e, _, kind) => `(${constants[kind]()} ${pick(COMPARISONS)} ${e(kind)})`,
      (e, _, kind) => `(${e(kind)} ${not()}between ${constantFor(kind)} and ${e(kind)})`,
      (e, _, kind) =>
        `(${e(kind)} ${not()}in (${several(() => (chance(0.1) ? pick(["null", e(kind)]) : constants[kind]()), 5)}))`,
      (e) => `(${e("date")} ${pick(COMPARISONS)} ${e("timestamp")})`,
      (e) => `(${e("integer")} ${pick(COMPARISONS)} ${e(pick(["exact", "double"]))})`,
      (e) => `(${e("text")} ${not()}${pick(["like", "ilike"])} '${pick(PATTERNS)}'${pick(["", " escape '!'"])})`,
      (e) => `starts_with(${e("text")}, ${e("text")})`,
    ],
    date: [
      (e) => `(${e("date")} ${pick(["+", "-"])} (${e("integer")} % 400)::int)`,
      (e) => `${e("timestamp")}::date`,
      (e) => `date_trunc('${pick(["week", "month", "quarter", "year"])}', ${e("date")})::date`,
    ],
    timestamp: [
      (e) => `(${e(pick(["date", "timestamp"]))} ${pick(["+", "-"])} interval '${pick(INTERVALS)}')`,
      (e) => `(${e("timestamp")} + interval '${below(40)}' ${pick(["day", "month", "hour"])})`,
      (e) => `(${e("timestamp")} - interval ${below(40)} day)`,
      (e) => `(${e("timestamp")} + interval '1 day' * (${e("integer")} % 400)::int)`,
      (e) => `date_trunc('${pick(["minute", "hour", "day", "week", "month"])}', ${e("timestamp")})::timestamp`,
      (e) => `${e("date")}::timestamp`,
    ],
  };

  function expression(kind, depth) {
    if (depth === 0) return leaf(kind);
    const operand = (of) => expression(of, chance(0.4) ? 0 : depth - 1);
    return pick(chance(0.2) ? anyKind : forms[kind])(operand, kind, pick(KINDS));
  }

  /** A quotient's last digits depend on how it is computed, so it is only ever a result, which is compared loosely. */
  function quotient(depth) {
    return `${expression("exact", depth)} * 1.0 / nullif(${expression(pick(["exact", "double"]), depth)}, 0)`;
  }

  return { expression, quotient };
}
