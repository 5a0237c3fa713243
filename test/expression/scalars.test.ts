import { describe, expect, test } from "vitest";
import { Binder } from "../../src/expression/bind/binder.ts";
import { parseExpression } from "../../src/expression/row-expression.ts";
import { typeName } from "../../src/values/type-names.ts";
import { answer, answers, failure } from "./evaluate.ts";
import { POSTGRES_CASES } from "./postgres-cases.ts";

test.each(POSTGRES_CASES)("%s is as in PostgreSQL", async (sql, expected) => {
  expect(await answer(sql)).toEqual(expected);
});

test.each([
  ["9223372036854775807 * 2", 18446744073709551614n],
  ["7 // 2", 3],
  [`'{"a": {"b c": [4, 5]}}' ->> '$.a."b c"[1]'`, "5"],
  [`json_extract_string('{"$os": "iOS"}', '$os') || json_extract('{"a": "x"}', '$.a')`, 'iOS"x"'],
  ["string_split('a.b.c', '.')[-1]", "c"],
  ["bit_count(-1) + bit_count(5)", 66],
  ["37 // 10 * 10 + 1", 31],
  ["2 + 7.5 // 2", 5],
  ["coalesce(try_cast('x' as int), try_cast(1000 as decimal(3)), TRY_CAST('7' as int))", 7],
  ["floor(1 / 3.0 * 3)", 1],
  ["round(1.005::double, 2)", 1.01],
  ["'' ->> 'a'", null],
  ["strptime('3 May 26', '%d %b %y')", "2026-05-03 00:00:00"],
  ["time_bucket('7 days', date '2026-01-01')", "2025-12-29"],
  ["timestamptz '2026-01-01 00:00Z' at time zone 'Asia/Tokyo'", "2026-01-01 09:00:00"],
  ["if(1 == 1, 'a', 'b') || ifnull(null, 'c')", "ac"],
  ["date '2026-01-15' - interval 2 weeks", "2026-01-01 00:00:00"],
  ["date '2026-01-15' - interval '1' week", "2026-01-08 00:00:00"],
  ["date '2026-01-15' + interval'-1'day", "2026-01-14 00:00:00"],
  ["'interval 2 weeks'", "interval 2 weeks"],
  ["round(-0.2::double)", 0],
  ["contains('abc', 'b') and ends_with('abc', 'c')", true],
  ["date_diff('hour', '2026-01-01 10:59', '2026-01-01 11:00')", 1],
  ["now() = current_timestamp and current_date = now()::date", true],
])("%s goes beyond PostgreSQL", async (sql, expected) => {
  expect(await answer(sql)).toEqual(expected);
});

describe("only the rows that reach an operand evaluate it", () => {
  const table = { n: ["integer", [0, 5, null, -2]] };
  test.each([
    ["case when n = 0 then -1 else 10 / n end", [-1, 2, null, -5]],
    ["case when n <> 0 then case when n < 0 then 10 / n else 7 / (n + 2) end end", [null, 1, null, -5]],
    ["case when n > 9 then 1 / 0 else 1 end", [1, 1, 1, 1]],
    ["coalesce(n, 1, 1 / 0)", [0, 5, 1, -2]],
    ["n <> 0 and 10 / n > 1", [false, true, null, false]],
    ["n = 0 or 10 / n > 1", [true, true, null, false]],
  ])("%s", async (sql, expected) => {
    expect(await answers(sql, table)).toEqual(expected);
  });
});

test("a timestamp that is said to be in its own zone, and then in another, shows the other's clock", async () => {
  const sql = "ts at time zone 'UTC' at time zone 'Asia/Tokyo'";
  expect(await answers(sql, { ts: ["timestamp", [0]] })).toEqual(["1970-01-01 09:00:00"]);
});

describe("parameters", () => {
  test.each([
    ["$1 + $2", [0.1, 0.2], 0.3],
    ["$1 + 1", [2n ** 70n], 2n ** 70n + 1n],
    ["$1 + 1", ["41"], 42],
    ["'17850'::text = $1", [17850], true],
    ["date '2026-01-02' > $1", ["2026-01-01"], true],
    ["date '2026-01-02' = any($1)", [["2026-01-02", null]], true],
    ["3 = any($1)", [Uint32Array.of(1, 3)], true],
    ["3 = any($1)", ["{1,2}"], false],
    ["3 = any($1)", [[]], false],
    ["$1 is null and $2", [null, true], true],
    ["$1", ["'; select 1 --"], "'; select 1 --"],
  ])("%s with %o", async (sql, parameters, expected) => {
    expect(await answer(sql, parameters)).toEqual(expected);
  });

  test("a Date, and a literal with an offset, are converted into the zone", async () => {
    expect(await answer("$1", [new Date("2025-05-30T23:59:59Z")], "Europe/Madrid")).toBe("2025-05-31 01:59:59");
    expect(await answer("timestamp '2025-01-01 00:00-05'", [], "Europe/Madrid")).toBe("2025-01-01 06:00:00");
  });

  test.each([[undefined], [{}], ["\ud800"], [new Date(Number.NaN)], [[[1]]]])("%o is refused", async (value) => {
    expect(await failure(answer("$1", [value]))).toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringContaining("$1"),
    });
  });
});

test.each([
  ["1 / 0", "INVALID_SQL", "Division by zero"],
  ["1.0 % 0", "INVALID_SQL", "Division by zero"],
  ["sqrt(-1)", "INVALID_SQL", "sqrt has no finite result"],
  ["1000::decimal(4, 2)", "INVALID_SQL", "does not fit decimal(4,2)"],
  ["date '2026-02-30'", "INVALID_SQL", '"2026-02-30" is not a valid date'],
  ["interval '7'", "INVALID_SQL", "not a valid interval"],
  ["1 = any('{1,}')", "INVALID_SQL", "not a valid array"],
  ["'a'::text = 1", "INVALID_SQL", "cannot mix text and integer"],
  ["upper(1)", "INVALID_SQL", "Expected text"],
  ["upper()", "INVALID_SQL", "upper takes 1 argument,"],
  ["upper(distinct 'a')", "INVALID_SQL", "plain arguments"],
  ["date '2026-01-01' * 2", "INVALID_SQL", "does not apply to date and integer"],
  ["date_trunc('fortnight', now())", "INVALID_SQL", "Use one of"],
  ["'a' like 'a\\'", "INVALID_SQL", "ends with its escape"],
  ["$1", "INVALID_SQL", "no value for $1"],
  ["uper('a')", "UNSUPPORTED", 'Did you mean "upper"?'],
  ["constructor(1)", "UNSUPPORTED", '"constructor"'],
  ["'aa' ~ '(a)\\1'", "INVALID_SQL", "Back references"],
  ["now() at time zone 'BST'", "INVALID_SQL", "is no time zone"],
  ["now() at time zone '+02'", "INVALID_SQL", "is no time zone"],
  ["'a' collate \"de\"", "UNSUPPORTED", "COLLATE"],
  ["'{a' ->> 'a'", "INVALID_SQL", "not valid JSON"],
  ["'{}'::xml", "UNSUPPORTED", '"xml"'],
  ["to_date('31/02/2026', 'DD/MM/YYYY')", "INVALID_SQL", "no date 2026-2-31"],
  ["repeat('ab', 1e9::int)", "LIMIT", "characters"],
  ["interval '1-2' year to month", "UNSUPPORTED", "inside the quotes"],
  ["to_char(now(), 'Julian')", "UNSUPPORTED", "It supports YYYY"],
  ["date '9999-12-31' + 1", "LIMIT", "years 1 to 9999"],
  ["1e999999999", "LIMIT", "1000 digits"],
  ["lpad('a', 2000000000)", "LIMIT", "padded"],
])("%s is refused, with its place", async (sql, code, words) => {
  const error = await failure(answer(sql));
  expect(error).toMatchObject({ name: "TriecubeError", code });
  expect(error.message).toContain(words);
  expect(error.message).toContain("At line 1, column");
});

test.each([
  ["date '2026-01-01' < $1 and 1 = $2", ["date", "integer"]],
  ["date_trunc($1, now() - $2::interval)", ["text", "interval"]],
  ["round(1.5, $1) = any($2)", ["integer", "decimal(38,0)[]"]],
  ["current_date = any(array[$1, $2])", ["date", "date"]],
])("parameters with no value take their types from %s", async (sql, expected) => {
  const [{ node, text }, parameterTypes] = [await parseExpression(sql), []];
  new Binder({ text, parameterTypes }, {}).bind(node);
  expect(parameterTypes.map(typeName)).toEqual(expected);
});
