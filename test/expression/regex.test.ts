// The kernel's automaton beside RE2JS's own matchers. postgres.test.ts checks what the patterns mean.
import { beforeAll, expect, test } from "vitest";
import { loadRegexLibrary, regexOf } from "../../src/expression/scalars/regex.ts";
import { seeded } from "../support/random.ts";
import { answer, answers, failure } from "./evaluate.ts";

beforeAll(loadRegexLibrary);

const CHARACTERS = [..."aaabbbcAK1_ \n-éÉ語😀\u212a"];
const ATOMS = [..."aabbcké語😀 .", "ab", "[ab]", "[^a]", "[a-é]", "\\w", "\\W", "\\d", "\\s", "\\n", "[[:upper:]]"];
const ASSERTIONS = ["^", "$", "\\y", "\\Y", "\\A", "\\Z"];
const REPEATS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}"];

function patternOf(random, depth = 2): string {
  const piece = () => {
    if (random.chance(0.1)) return random.pick(ASSERTIONS);
    const group = () => `(${random.pick(["", "", "?:"])}${patternOf(random, depth - 1)})`;
    return (depth > 0 && random.chance(0.3) ? group() : random.pick(ATOMS)) + random.pick(REPEATS);
  };
  const branch = () => Array.from({ length: random.below(4) + Number(depth === 2) }, piece).join("");
  return Array.from({ length: random.pick([1, 1, 1, 2, 3]) }, branch).join("|");
}

const textOf = (random, length, characters = CHARACTERS) =>
  Array.from({ length }, () => random.pick(characters)).join("");

/** Every match, as its start, its end and its groups. */
function matchesOf(text, pattern, flags = "") {
  const found = [];
  for (const matcher = regexOf(pattern, flags).matcher(text); matcher.find(); ) {
    const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i));
    found.push({ start: matcher.start(), end: matcher.end(), groups });
  }
  return found;
}

function rewritten(text, matches, replacement) {
  const parts = matches.map(
    (match, i) => text.slice(matches[i - 1]?.end ?? 0, match.start) + replacement(match.groups),
  );
  return parts.join("") + text.slice(matches.at(-1)?.end ?? 0);
}

test.each([1, 2, 3, 4])("random patterns match as in RE2JS, with seed %i", async (seed) => {
  const random = seeded(seed);
  const rows = Array.from({ length: 250 }, () => [patternOf(random), random.pick(["", "", "i", "n"])]).flatMap(
    ([pattern, flags]) => Array.from({ length: 12 }, () => [textOf(random, random.below(12)), pattern, flags]),
  );
  const table = Object.fromEntries(["t", "p", "f"].map((name, i) => [name, ["text", rows.map((row) => row[i])]]));
  const check = async (sql, expected, hasFlags = true) => {
    const actual = await answers(sql, table);
    const wanted = rows.map(([text, pattern, flags]) =>
      expected(matchesOf(text, pattern, hasFlags ? flags : ""), text),
    );
    const wrong = wanted.findIndex((value, i) => JSON.stringify(value) !== JSON.stringify(actual[i]));
    expect([sql, rows[wrong], actual[wrong]]).toEqual([sql, undefined, wanted[wrong]]);
  };
  await check("regexp_like(t, p, f)", (matches) => matches.length > 0);
  await check("regexp_match(t, p, f)", ([first]) => first?.groups.slice(Number(first.groups.length > 1)) ?? null);
  await check("regexp_replace(t, p, '<\\&\\\\\\2>', f || 'g')", (matches, text) =>
    rewritten(text, matches, (groups) => `<${groups[0]}\\${groups[2] ?? ""}>`),
  );
  await check("regexp_replace(t, p, '\\1', f)", (matches, text) =>
    rewritten(text, matches.slice(0, 1), (groups) => groups[1] ?? ""),
  );
  await check("regexp_count(t, p)", (matches) => matches.length, false);
  await check("regexp_substr(t, p)", ([first]) => first?.groups[0] ?? null, false);
  await check("regexp_extract(t, p, 1)", ([first]) => first?.groups[1] ?? "", false);
  await check("substring(t from p)", ([first]) => first?.groups[Number(first.groups.length > 1)] ?? null, false);
});

test("a pattern with more states than the cache holds still matches", async () => {
  const random = seeded(5);
  const texts = Array.from(
    { length: 4 },
    (_, i) => `${textOf(random, 20_000, ["a", "b"])}${"ab"[i % 2]}${"b".repeat(16)}c`,
  );
  const table = { t: ["text", texts] };
  expect(await answers("t ~ 'a[ab]{16}c'", table)).toEqual([true, false, true, false]);
  expect(await answers("regexp_extract(t, '(a[ab]{16})c', 1)", table)).toEqual(
    texts.map((text) => /(a[ab]{16})c/.exec(text)?.[1] ?? ""),
  );
});

test("NULLs give NULL, and a pattern that no row needs is not compiled", async () => {
  const table = { t: ["text", ["a,b", null, "", "c"]], p: ["text", [",", "(", ",", null]] };
  expect(await answers("regexp_split_to_array(t, p)", table)).toEqual([["a", "b"], null, [""], null]);
  expect(await answers("regexp_split_to_array(t, '')", table)).toEqual([["a", ",", "b"], null, [""], ["c"]]);
  expect(await answers("regexp_replace(t, '', '-', 'g')", table)).toEqual(["-a-,-b-", null, "-", "-c-"]);
  expect(await answers("case when t = 'x' then t ~ '(' else false end", table)).toEqual([false, false, false, false]);
});

test("a replacement that is too long is refused before it is made", async () => {
  expect(await answer("length(regexp_replace(repeat('a', 1000), 'a', 'bc', 'g'))")).toBe(2000);
  const error = await failure(answer("regexp_replace(repeat('a', 100000), 'a', repeat('b', 100000), 'g')"));
  expect(error.code).toBe("LIMIT");
});
