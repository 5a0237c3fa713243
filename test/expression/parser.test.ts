import { describe, expect, test } from "vitest";
import { parseSql } from "../../src/expression/parse/parser.ts";
import { bindRowExpression, columnsNamedBy, compileRowExpression } from "../../src/expression/row-expression.ts";
import { keyOf } from "../../src/expression/tree.ts";
import { answer, answers, failure } from "./evaluate.ts";

const TABLE = { n: ["integer", [3, 99_999, 100_000, null]] };
const terms = (count, make) => Array.from({ length: count }, (_, i) => make(i));

describe("errors point at the place", () => {
  test("of a syntax error, behind wide characters on a later line", async () => {
    const error = await failure(parseSql("select 1,\r\n'你好😀' x y from t"));
    expect(error.message.split("\n").slice(1)).toEqual([
      "At line 2, column 9:",
      "  '你好😀' x y from t",
      `  ${" ".repeat(11)}^`,
    ]);
  });

  test("of an unknown column, with the nearest name", async () => {
    const error = await failure(answers("'é' || contry", { Country: ["text", ["a"]] }));
    expect(error.message).toBe(
      `There is no column "contry". Did you mean "Country"?\nAt line 1, column 8:\n  'é' || contry\n         ^`,
    );
  });

  test("of a failure on a value", async () => {
    expect((await failure(answers("1 + 6 / (n - 3)", TABLE))).message).toContain("column 7:");
  });

  test("in a long line, briefly and with no control characters", async () => {
    const { message } = await failure(parseSql(`select ${"1, ".repeat(5000)}'\u001b[2J${"x".repeat(5000)}`));
    expect(message).toContain("column 15008:");
    expect(message).not.toContain("\u001b");
    expect(message.length).toBeLessThan(400);
  });

  test.each(["select 'a\0'", "select 'a\ud800'"])("of a character that the parser cannot take", async (sql) => {
    expect((await failure(parseSql(sql))).message).toContain("column 10:");
  });
});

describe("limits", () => {
  test.each([
    ["10,000 brackets", `${"(".repeat(10_000)}n${")".repeat(10_000)}`],
    ["2,000 additions", terms(2000, () => "n").join(" + ")],
    ["100,000 additions", terms(100_000, () => "n").join(" + ")],
    ["5,000 nested calls", `${"abs(".repeat(5000)}n${")".repeat(5000)}`],
    ["BETWEEN on itself 60 times", `${"(".repeat(60)}(n > 0)${" between false and true)".repeat(60)}`],
    ["17 MB", `n${" ".repeat(17 << 20)}`],
  ])("%s are refused, and the next expression works", async (_, sql) => {
    expect(await failure(answers(sql, TABLE))).toMatchObject({ code: "LIMIT" });
    expect(await answer("1 + 1")).toBe(2);
  });

  test.each([
    ["IN with 100,000 values", `n in (${terms(100_000, String)})`],
    ["5,000 equalities joined by OR", terms(5000, (i) => `n = ${i === 0 ? 99_999 : i}`).join(" or ")],
    ["5,000 ranges joined by OR", terms(5000, (i) => `n >= ${20 * i} and n < ${20 * i + 20}`).join(" or ")],
    ["490 additions", `${terms(490, () => "n").join(" + ")} < 49000000`],
    ["490 nested calls", `${"abs(".repeat(490)}n${")".repeat(490)} < 100000`],
  ])("%s are answered", async (_, sql) => {
    expect(await answers(sql, TABLE)).toEqual([true, true, false, null]);
  });

  test("LIKE does not backtrack", async () => {
    expect(await answer("$1 like $2", ["a".repeat(100_000), `${"%a".repeat(490)}%b`])).toBe(false);
    expect(await answer("$1 like $2", ["😀".repeat(1000), "_".repeat(1000)])).toBe(true);
  });
});

describe("expressions of a model", () => {
  const columns = ["Quantity", "cities.size", "user", "__proto__"].map((name) => ({ name, type: { kind: "integer" } }));

  test("names match in any case, and may be dotted or keywords", async () => {
    const sql = 'QUANTITY * cities.size + user + "__proto__" + quantity';
    expect(await columnsNamedBy(sql)).toEqual(["quantity", "cities.size", "user", "__proto__"]);
    expect((await compileRowExpression(sql, columns)).columns).toEqual(columns.map(({ name }) => name));
  });

  test("a lookup's column needs its lookup's name only if another has it too", async () => {
    expect((await compileRowExpression("size", columns)).columns).toEqual(["cities.size"]);
    const both = [...columns, { name: "shops.size", type: { kind: "integer" } }];
    await expect(compileRowExpression("size", both)).rejects.toThrow("Write cities.size or shops.size");
  });

  test("names over 63 bytes stay whole", async () => {
    const [first, second] = ["一", "二"].map((end) => "名".repeat(30) + end);
    const quoted = `How "likely" are you ${"really ".repeat(10)}?`;
    const table = { [first]: ["integer", [1]], [second]: ["integer", [20]], [quoted]: ["integer", [300]] };
    expect(await answers(`${first} + "${second}" + "${quoted.replaceAll('"', '""')}"`, table)).toEqual([321]);
  });

  test.each(["", "1, 2", "1 from t", "1; select 2", "unit price", "1) or (1", "now()", "sum(quantity)"])(
    "%j is refused",
    async (sql) => {
      expect((await failure(compileRowExpression(sql, columns))).name).toBe("TriecubeError");
    },
  );

  test("a filter must be a condition", async () => {
    const { message } = await failure(compileRowExpression("quantity", columns, { condition: true }));
    expect(message).toContain("needs a condition, but this is integer");
  });

  test("spellings of one expression have one key, and others do not", async () => {
    const key = async (sql) => keyOf(await bindRowExpression(sql, columns));
    expect(await key("(1 + 1) < MOD(quantity, '3')")).toBe(await key('"Quantity" % 3 > 2'));
    const different = ["quantity / 2", "quantity / 2.0", "quantity::numeric / 2", "quantity / 3", "user / 2"];
    expect(new Set(await Promise.all(different.map(key))).size).toBe(different.length);
  });
});

describe("QUALIFY", () => {
  const conditions = async (sql) => {
    const found = [];
    JSON.stringify((await parseSql(sql)).statements, (key, value) => {
      if (key === "qualifyClause") found.push(sql.slice(value.A_Expr.location).slice(0, 3));
      return value;
    });
    return found;
  };

  test.each([
    ["select a from t qualify rank() over (order by a) = 1 order by a", ["= 1"]],
    ["select * from (select (a) from t where b QUALIFY a < 2) x qualify a > 3", ["< 2", "> 3"]],
    ["select a from t qualify a = 4 union all select b from u", ["= 4"]],
    ["select qualify from t qualify where qualify = 1 order by qualify desc", []],
    ["select 'qualify' from qualify, t as qualify", []],
  ])("%s", async (sql, expected) => expect(await conditions(sql)).toEqual(expected));
});
