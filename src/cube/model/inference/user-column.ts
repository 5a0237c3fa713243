import {
  GROUPING_WORDS,
  ID_WORDS,
  USER_WORDS,
  VISITOR_WORDS,
  words,
  wordsOf,
} from "../../../input/typing/name-hints.ts";

/** What an id may stand for, the nearest to a person first. */
const KINDS = [
  USER_WORDS,
  VISITOR_WORDS,
  words("profile contact principal recipient installation"),
  words("client device account login email phone mobile 设备"),
];
/** Ids of something that a person has many of, and then of what many people share. */
const OTHER_KINDS = [
  words("session visit"),
  words("order transaction invoice event request message insert agent"),
  new Set([...GROUPING_WORDS, ...words("website tenant org organization team project workspace")]),
];

interface Candidate {
  column: string;
  scope: "global" | "local";
  sparse?: boolean | "empty";
}

/** Lower is better, and earlier numbers decide first. */
function rankOf({ column, scope, sparse }: Candidate): number[] {
  const parts = wordsOf(column);
  // The last word before `id` says what is identified: `user_agent_id` is no user.
  const subject = parts.findLast((word) => !ID_WORDS.has(word)) ?? parts.at(-1) ?? "";
  const kind = KINDS.findIndex((set) => set.has(subject));
  const other = 2 + OTHER_KINDS.findIndex((set) => set.has(subject));
  const depth = column.split(".").length;
  const isPerson = kind >= 0;
  return [
    Number(scope === "local"),
    Number(sparse === "empty"),
    isPerson ? 0 : other,
    Number(sparse === true),
    kind,
    isPerson ? parts.filter((word) => !ID_WORDS.has(word)).length + depth : 0,
    // Beside `customer_id`, `customer` is a name, which two people may share.
    Number(isPerson && !ID_WORDS.has(parts.at(-1) ?? "")),
  ];
}

/**
 * The distinct column that stands for the user: an id of people that most rows have, an account's before a visitor's
 * or a device's, the plainest name first. Failing that, it is the first that is no id of sessions, orders or sites.
 */
export function userColumn({ distinct }: { distinct: readonly Candidate[] }): string | undefined {
  const ranked = distinct.map((entry) => ({ column: entry.column, rank: rankOf(entry) }));
  ranked.sort((a, b) => a.rank.map((value, i) => value - b.rank[i]).find((difference) => difference !== 0) ?? 0);
  return ranked[0]?.column;
}
