// What every runtime does with the package, which it passes as `api`. Results are JSON, for the test to judge.
import { EVENTS, MODEL, SETS, toCsv, WORDS, widen } from "./inputs.js";

const OPERATIONS = ["union", "intersection", "difference", "symmetricDifference"];
const HALF = EVENTS.length / 2;

const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

function bitmaps({ Bitmap }) {
  const [a, b] = SETS.map((values) => Bitmap.fromBytes(Bitmap.from(values).toBytes()));
  return {
    members: Object.fromEntries(OPERATIONS.map((name) => [name, a[name](b).toArray().join()])),
    sizes: [a.intersectionSize(b), Bitmap.unionSize([a, b])],
    bytes: hex(a.union(b).toBytes()),
  };
}

function wideBitmaps({ Bitmap64 }) {
  const [a, b] = SETS.map((values) => Bitmap64.fromBytes(Bitmap64.from(values.map(widen)).toBytes()));
  return Object.fromEntries(OPERATIONS.map((name) => [name, a[name](b).toArray().join()]));
}

function dictionaries({ Dictionary }) {
  const dictionary = Dictionary.fromBytes(Dictionary.from(WORDS).toBytes());
  return {
    sorted: dictionary.decode(),
    ids: [...dictionary.encode([...WORDS, "absent"])],
    bytes: hex(dictionary.toBytes()),
  };
}

async function answers(db) {
  const ask = async (sql, params) => (await db.query(sql, params)).rows.map(Object.values);
  return {
    daily: await ask("select dt, count(distinct user_id) from events group by 1 order by 1"),
    countries: await ask("select country, count(distinct user_id) from events where dt >= $1 group by 1 order by 1", [
      "2026-01-13",
    ]),
    totals: await ask("select count(*), count(distinct user_id), sum(amount) from events"),
    retained: await ask("select intersect_count(user_id, dt, array['2026-01-10', '2026-01-19']) from events"),
  };
}

export async function inMemory(api) {
  const db = await api.open();
  const gzipped = new Blob([toCsv(EVENTS.slice(HALF))]).stream().pipeThrough(new CompressionStream("gzip"));
  await db.build(EVENTS.slice(0, HALF), { model: MODEL });
  await db.build(gzipped);
  const error = await db.query("select from where").catch((error) => error);
  return {
    bitmaps: bitmaps(api),
    wideBitmaps: wideBitmaps(api),
    dictionaries: dictionaries(api),
    answers: await answers(db),
    error: [error instanceof api.TriecubeError, error.code],
  };
}

/** `sourceOf` turns CSV text into a source. */
export async function writeStore(api, store, sourceOf, options) {
  const db = await api.open(store);
  await db.build(sourceOf(toCsv(EVENTS.slice(0, HALF))), { model: MODEL, ...options });
  await db.build(sourceOf(toCsv(EVENTS.slice(HALF))), options);
  const words = await api.GlobalDictionary.open(store, "words");
  return [...(await words.add(WORDS))];
}

export async function readStore(api, store) {
  const db = await api.open(store);
  await db.verify();
  const words = await api.GlobalDictionary.open(store, "words");
  return { answers: await answers(db), ids: [...(await words.encode(WORDS))] };
}
