// The encodings of values, against those of a real PostgreSQL.
import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { decodeParameter } from "../../bindings/node/server/postgres/values/decode.ts";
import { rowEncoder } from "../../bindings/node/server/postgres/values/encode.ts";
import { oidOf, pgTypeOf } from "../../bindings/node/server/postgres/values/types.ts";
import { MessageWriter } from "../../bindings/node/server/postgres/wire/writer.ts";
import { seeded } from "../support/random.ts";

const oracle = await PGlite.create();
afterAll(() => oracle.close());

const random = seeded(19);
const digits = (count) => Array.from({ length: 1 + random.below(count) }, () => random.pick([..."0001239"])).join("");
const signed = (count) => BigInt(random.pick(["", "-"]) + digits(count));
const whole = (count) => [signed(count)].map((n) => (Number.isSafeInteger(Number(n)) ? Number(n) : n))[0];
const word = () => random.pick(["", "NULL", "a b", 'q"', "\\", "{é,😀}", "plain", " "]);
const orNull = (make) => () => (random.chance(0.2) ? null : make());
const listOf = (make) => () => Array.from({ length: random.below(4) }, orNull(make));

const CASES = [
  [{ kind: "integer" }, () => whole(18)],
  [{ kind: "double" }, () => random.pick([0.1, -1e300, 5e-7, Number.POSITIVE_INFINITY, random.unit()])],
  [{ kind: "boolean" }, () => random.chance(0.5)],
  [{ kind: "text" }, word],
  [{ kind: "date" }, () => random.below(60_000) - 30_000],
  [{ kind: "timestamp" }, () => whole(16)],
  [
    { kind: "interval" },
    () => ({ months: random.below(30), days: random.below(40), microseconds: Math.abs(whole(12)) }),
  ],
  ...[0, 1, 4, 7, 20].map((scale) => [{ kind: "decimal", precision: 38, scale }, () => whole(30)]),
  [{ kind: "array", element: { kind: "text" } }, listOf(word)],
  [{ kind: "array", element: { kind: "timestamp" } }, listOf(() => whole(15))],
];

function encoded(value, type, format) {
  const out = new MessageWriter();
  rowEncoder([type], [format])(out, [[value]], 0);
  // After the message's type and length, the number of columns and the value's length.
  return new Uint8Array(out.take().subarray(11));
}

test.each(CASES)("%j is written and read as PostgreSQL does it", async (type, make) => {
  const { name, isArray } = pgTypeOf(type);
  const send = isArray ? "array_send" : `${name}${/date|time|interval|numeric/.test(name) ? "_" : ""}send`;
  const typed = `$1::text::${name}${isArray ? "[]" : ""}`;
  const ask = async (text) =>
    (await oracle.query(`select format('%s', ${typed}) as text, ${send}(${typed}) as bytes`, [text])).rows[0];
  for (let round = 0; round < 40; round++) {
    const value = make();
    const [text, bytes] = [new TextDecoder().decode(encoded(value, type, 0)), encoded(value, type, 1)];
    expect({ text, bytes }).toEqual(await ask(text));
    const [fromText, fromBinary] = [0, 1].map((format) => {
      const decoded = decodeParameter({ oid: oidOf({ name, isArray }), format, bytes: encoded(value, type, format) });
      return decoded.value ?? decoded;
    });
    if (isArray) expect(fromText).toEqual(type.element.kind === "text" ? value : fromBinary);
    if (isArray) expect(fromBinary).toEqual(fromText);
    else expect((await ask(fromBinary)).text).toBe(text);
  }
});
