// Seeded expressions of every type over a seeded table, in the SQL that PostgreSQL and triecube share.
import { seeded } from "../support/random.ts";

const decimal = (precision, scale) => ({ kind: "decimal", precision, scale });
const WORDS = ["", "a", "ab c", "Abc", "naïve", "北京", "a😀b", "10%", "a_b", " pad ", "/p/7?x=1&y=22", "a.b@c.de"];
/** Instants around changes of the clocks in Madrid, New York and Lord Howe, and some ordinary ones. */
const TIMES = [
  "2026-03-29T01:00Z",
  "2026-10-25T01:00Z",
  "2026-03-08T07:00Z",
  "2026-11-01T06:00Z",
  "2026-04-04T15:00Z",
  "2024-02-29T12:00Z",
  "2025-12-31T23:00Z",
  "1969-12-31T23:00Z",
];
const DOCUMENTS = [
  '{"a": {"b": "x"}, "n": 12345678901234567890}',
  '{"a": [1, "two", null], "n": 1.50}',
  '{"a": null}',
  '{"a": 1, "\\u0061": "\\ud83d\\ude00", "n": {}}',
  " [ ] ",
  "7",
  '[3, {"a": "\\u00e9\\""}]',
];

/** Each column's name, PostgreSQL's type, ours, and its values as text. */
export function generateTable(seed, zone, rows = 48) {
  const { below, pick } = seeded(seed);
  const instant = () =>
    Date.parse(pick(TIMES)) + pick([0, 0, 86_400_000, -86_400_000]) + (below(17) - 8) * 900_000 + pick([0, 0, 7250]);
  const timestamp = zone === "UTC" ? { kind: "timestamp" } : { kind: "timestamp", zone };
  return [
    ["i", "int8", { kind: "integer" }, () => below(400) - 100],
    ["j", "int8", { kind: "integer" }, () => pick([0, 1, 2, 4, 5, 8, 20, 200, -4])],
    [
      "big",
      "numeric(38,4)",
      decimal(38, 4),
      () => `${pick(["", "-"])}${below(1e9)}${pick(["", "123456789", "123456789012345678"])}.${below(9999)}`,
    ],
    ["price", "numeric(18,2)", decimal(18, 2), () => ((below(20_000) - 2000) / pick([100, 20, 2])).toFixed(2)],
    ["f", "float8", { kind: "double" }, () => (below(2000) - 500) / pick([8, 10, 1000])],
    ["s", "text", { kind: "text" }, () => pick(WORDS)],
    ["t", "text", { kind: "text" }, () => pick(WORDS)],
    ["doc", "text", { kind: "text" }, () => pick(DOCUMENTS)],
    ["b", "bool", { kind: "boolean" }, () => pick([true, false])],
    ["dt", "date", { kind: "date" }, () => new Date(instant()).toISOString().slice(0, 10)],
    ["ts", "timestamptz", timestamp, () => new Date(instant()).toISOString()],
    [
      "noon",
      "timestamptz",
      timestamp,
      () => new Date(Date.parse("2026-10-25T11:00Z") + below(3600) * 1000).toISOString(),
    ],
    ["sent", "timestamptz", timestamp, () => new Date(instant()).toISOString()],
  ].map(([name, postgres, type, make]) => ({
    name,
    postgres,
    type,
    texts: Array.from({ length: rows }, () => (below(8) === 0 ? null : String(make()))),
  }));
}

const COMPARE = "[=|<>|<|<=|>|>=]";
const ZONE = "'[UTC|Asia/Kathmandu|America/New_York|Europe/Madrid]'";
const UNIT = "'[second|minute|hour|day|week|month|quarter|year|decade|century]'";
const FIELD = "[year|quarter|month|week|day|dow|isodow|doy|isoyear|decade|century|millennium|epoch]";
const choices = (type) => [
  `case when <bool> then <${type}> when <bool> then <${type}> else <${type}> end`,
  `case when <bool> then <${type}> end`,
  `[coalesce|greatest|least|nullif](<${type}>, <${type}>)`,
];

/**
 * For each type, its leaves and then its forms. `<type>` is an expression, and `[a|b]` one of some words. A `fraction` has
 * no fixed scale, so it is only rounded or compared where its divisor makes it end.
 */
const GRAMMAR = {
  int: [
    ["i", "j", "[0|1|2|7|100]::int8"],
    [
      ...choices("int"),
      "(<int> [+|-|*] <int>)",
      "(<int> [/|%] nullif(<int>, 0))",
      "(- <int>)",
      "abs(<int>)",
      "length(<text>)",
      "strpos(<text>, <text>)",
      "(<date> - <date>)",
      "(<exact>)::int8",
      "(<fraction>)::int8",
      "(<double>)::int8",
      "(<bool>)::int",
      "width_bucket(<exact>, [0|-5.5|300], [100|12.5], [1|4|10])",
      "regexp_count(<text>, '[a|\\d+]')",
      "cardinality(string_to_array(<text>, '[a| ]'))",
    ],
  ],
  exact: [
    ["price", "[0.5|2.25|100.0|0.001]", "i::numeric"],
    [
      ...choices("exact"),
      "(<exact> [+|-|*] <exact>)",
      "(<int> [+|*] <exact>)",
      "(<exact> % nullif(<exact>, 0))",
      "[round|floor|ceil|trunc|abs|sign](<exact>)",
      "[round|trunc](<exact>, [-1|0|1|3])",
      "[round|floor|ceil|trunc](<fraction>)",
      "[round|trunc](<fraction>, [1|2|4])",
      "round(<exact> / nullif(<exact>, 0), [0|2|6])",
      "round(<int>, 2)",
      "round(<exact>, j::int % 3)",
      "(<fraction>)::numeric(30, 2)",
      "round((<double>)::numeric, 2)",
      "div(<exact>, nullif(<exact>, 0))",
      `extract(${FIELD} from <time>)`,
      `extract(${FIELD} from <date>)`,
      "extract([hour|minute|second|milliseconds] from <time>)",
      "extract([epoch|day|hour|minute|second|month|year] from <interval>)",
    ],
  ],
  wide: [
    ["big"],
    [
      "(<wide> [+|-|*] <exact>)",
      "[round|floor|ceil|abs](<wide>)",
      "round(big / [3|7.5|4], 4)",
      "coalesce(<wide>, price)",
      "greatest(<wide>, big)",
      "(<wide> % 97)",
    ],
  ],
  fraction: [
    ["(i / [200.0|8.0|1000.0])", "(price / nullif(j, 0))", "(i / nullif(j, 0.0))"],
    [
      ...choices("fraction"),
      "(<fraction> * [100|10|2.5])",
      "(<fraction> [+|-] <fraction>)",
      "((<fraction> - 1) * 100)",
      "abs(<fraction>)",
      "(floor(<int>) / 4)::numeric",
      "(<fraction> % 0.25)",
    ],
  ],
  double: [
    ["f", "[0.1|2.5]::float8"],
    [
      ...choices("double"),
      "(<double> [+|-|*] <double>)",
      "(<double> / nullif(<int>, 0))",
      "(<exact>)::float8",
      "(<fraction>)::float8",
      "[floor|ceil|trunc|abs|sign](<double>)",
      "sqrt(abs(<double>))",
    ],
  ],
  ratio: [
    ["(i / nullif(price, 0))"],
    ["(<exact> / nullif(<exact>, 0))", "(<ratio> * <exact>)", "(100.0 * <int> / nullif(<int>, 0))", "(<wide> / 3)"],
  ],
  text: [
    ["s", "t", "'[a|b c||é]'::text"],
    [
      ...choices("text"),
      "case when <bool> then 'yes' when <bool> then null else 'no' end",
      "(<text> || <text>)",
      "(round(<fraction>, 1) || '%')",
      "(<int>)::text",
      "(<date>)::text",
      "(<interval>)::text",
      "(<clock>)::text",
      "[upper|lower|btrim|reverse|initcap](<text>)",
      "[left|right](<text>, [-1|0|2|-30|30|j::int])",
      "substr(<text>, j::int)",
      "substr(<text>, [0|2], [1|3])",
      "[lpad|rpad](<text>, [2|7], 'xy')",
      "replace(<text>, 'a', <text>)",
      "split_part(<text>, '[/|a||ab]', [1|2|3|-1|-2|-4])",
      "concat(<text>, <int>)",
      "concat_ws('-', <text>, <text>)",
      "translate(<text>, 'abc', 'X')",
      "overlay(<text> placing 'zz' from 2)",
      "substring(<text> from '[\\d+|(.)=|a.*]')",
      "regexp_replace(<text>, '[\\w+|(a)(.)|x*|\\s+$]', '[<\\&>|\\2\\1|]', '[|g|gi]')",
      "(regexp_match(<text>, '(\\w)\\W(\\w)'))[1]",
      "array_to_string(regexp_split_to_array(<text>, '[\\W+|]'), ',')",
      "to_char(<time>, '[YYYY-MM-DD HH24:MI:SS.MS OF|FMDay, FMDD Mon YY|IYYY-IW-ID Q W D|HH12:MI am]')",
      "to_char(<exact>, '[FM999,999,990.00|9999990.9|FM9999999.99|0000|990.0%]')",
      "(doc::json [->>|->] ['a'|'n'|0|-1])::text",
      "(doc::json -> ['a'|1] ->> ['a'|'b'|1])",
      "(doc::json #>> '{a,b}')",
    ],
  ],
  bool: [
    ["b", "(i > 50)"],
    [
      ...choices("bool"),
      "(<bool> [and|or] <bool>)",
      "(not <bool>)",
      "(<bool> is [true|not false|unknown])",
      ...["int", "exact", "wide", "fraction", "double", "text", "bool", "date", "time", "interval"].flatMap((type) => [
        `(<${type}> ${COMPARE} <${type}>)`,
        `(<${type}> is [|not] [null|distinct from <${type}>])`,
      ]),
      `(<fraction> ${COMPARE} [0.145|0.5|1|price])`,
      `(<time> ${COMPARE} <date>)`,
      `(<time> ${COMPARE} <clock>)`,
      "(<int> [|not] in (1, 2, [4|null], <int>))",
      "(<text> [|not] in ('a', '北京', ['Abc'|null]))",
      `(<int> ${COMPARE} [any|all] (array[1, 4, [5|null]]))`,
      "(<text> [|not] [like|ilike] '[a%|%b%|_|%a_b%|%\\%|a%c|%_😀%|%Ï%]')",
      "(<text> like t)",
      "starts_with(<text>, <text>)",
      "(<text> [~|~*|!~] '[^a|\\d$|c\\y]')",
      "(<text> ~ '^[[:alpha:]]+$')",
      "(<text> similar to '[a%|_(b)*%|%.%]')",
      `((<int>, <text>) ${COMPARE} (j, t))`,
      "(<exact> between <int> and <exact>)",
    ],
  ],
  date: [
    ["dt", "date '[2026-03-29|20261025|2024-02-29]'"],
    [
      ...choices("date"),
      "(<time>)::date",
      "(<clock>)::date",
      "(<date> [+|-] j::int)",
      "to_date(to_char(<date>, 'DD Mon YYYY'), 'DD Mon YYYY')",
      "make_date(2024, abs(j::int) % 12 + 1, 28)",
    ],
  ],
  time: [
    [
      "ts",
      "sent",
      "noon",
      "timestamptz '[2026-10-25 02:30|2026-03-29 02:30|2026-01-01 +00|2026-11-01T01:30:00-05:00|2026-06-01 12:00 Asia/Tokyo]'",
    ],
    [
      ...choices("time"),
      `date_trunc(${UNIT}, <time>)`,
      `date_trunc(${UNIT}, <date>)`,
      `date_trunc('[day|month]', <time>, ${ZONE})`,
      "(<time> [+|-] <interval>)",
      `(timestamp '2026-11-01 01:30' at time zone ${ZONE})`,
      `(date_trunc('hour', <clock>) at time zone ${ZONE})`,
      "(<clock>)::timestamptz",
      "to_timestamp(extract(epoch from <time>) + <int>)",
      "to_timestamp(f)",
      "date_bin('[15 minutes|1 day|7 hours]', <time>, '2001-01-01')",
      "to_timestamp(to_char(<time>, 'YYYY-MM-DD HH24:MI:SS.US'), 'YYYY-MM-DD HH24:MI:SS.US')",
    ],
  ],
  clock: [
    ["timestamp '2026-10-25 02:30'", "ts::timestamp"],
    [
      `(ts at time zone ${ZONE})`,
      `(coalesce(<time>, sent) at time zone ${ZONE})`,
      "(sent at time zone interval '-5 hours')",
      "(<date> + <interval>)",
      "(<clock> - <interval>)",
      `date_trunc(${UNIT}, <clock>)`,
    ],
  ],
  interval: [
    ["interval '[1 day|24 hours|1 month|-90 minutes|1 year 2 days 03:00|P1DT2H]'"],
    [
      ...choices("interval"),
      "(<time> - <time>)",
      "(<interval> [+|-] <interval>)",
      "(j * <interval>)",
      "(- <interval>)",
      "(<interval> / [2|4])",
      "age(<time>, <date>)",
      "age(<clock>, <clock>)",
      "make_interval(days => j::int, mins => 5)",
      "justify_interval(<interval>)",
    ],
  ],
};

export function generateExpression(seed) {
  const { below, pick } = seeded(seed);
  const choose = (form) =>
    form.replace(/\[((?:[^[\]]|\[:\w+:\])*\|(?:[^[\]]|\[:\w+:\])*)\]/g, (_, words) => pick(words.split("|")));
  const make = (type, depth) => {
    const form = choose(pick(GRAMMAR[type][depth === 0 || below(6) === 0 ? 0 : 1]));
    return form.replace(/<([a-z]+)>/g, (_, inner) => make(inner, Math.max(0, depth - 1)));
  };
  return make(pick([...Object.keys(GRAMMAR), "bool", "text", "exact"]), 1 + below(3));
}
