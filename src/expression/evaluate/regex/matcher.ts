import type { RE2JS } from "re2js";
import { BATCH_TEXT_BYTES, BatchTooLarge, type FlatVector } from "../../../vector/vector.ts";
import { requireTextLength } from "../../scalars/scalar.ts";
import { TEXT } from "../../tree.ts";
import { flatOf } from "../operand.ts";
import type { Marks, Rows } from "../rows.ts";
import { programOf } from "./program.ts";

const NO_GROUP = -1;

/** The matches of all the rows, end to end. */
export interface Matches {
  /** A lane of how many each row has. */
  counts: number;
  spans: number;
  total: number;
}

/** Refuses to make more bytes than a batch may hold. */
export function requireRoom(bytes: number, rows: Rows): number {
  if (bytes > 2 * BATCH_TEXT_BYTES && rows.length > 1) throw new BatchTooLarge();
  return bytes;
}

/** Matches a regular expression with a lane of texts. */
export class Matcher {
  readonly groupCount: number;
  readonly texts: number;
  readonly rows: Rows;
  readonly #program: Int32Array;

  constructor(regex: RE2JS, texts: number, rows: Rows) {
    this.groupCount = regex.groupCount();
    this.texts = texts;
    this.rows = rows;
    this.#program = programOf(regex);
  }

  /** The rows that have a match. */
  test(): Marks {
    const { exports, skip, length } = this.rows;
    const matched = this.rows.newMarks();
    this.#tracking(NO_GROUP, (automaton) =>
      exports.findFirstMatches(automaton, matched, 0, 0, this.texts, skip, length),
    );
    return matched;
  }

  /** A group of each row's first match, where 0 is all of it. Its NULLs are empty texts underneath. */
  first(group: number): FlatVector {
    const { rows } = this;
    const [matched, spans, absent] = [rows.newMarks(), rows.newLane(), rows.newMarks()];
    this.#tracking(group, (automaton) =>
      rows.exports.findFirstMatches(automaton, matched, spans, absent, this.texts, rows.skip, rows.length),
    );
    return flatOf(spans, TEXT, rows, absent);
  }

  /** A lane of how many matches each row has. */
  count(): number {
    return this.#list(0, false).counts;
  }

  list(onlyFirst: boolean): Matches {
    const room = (onlyFirst ? 1 : 4) * this.rows.length;
    const matches = this.#list(room, onlyFirst);
    if (matches.total <= room) return matches;
    requireRoom(8 * matches.total, this.rows);
    requireTextLength(matches.total - 1);
    return this.#list(matches.total, onlyFirst);
  }

  /** The spans of a group in some matches. */
  groups(group: number, { counts, spans, total }: Matches): number {
    if (group === 0) return spans;
    const { arena, exports, length } = this.rows;
    const out = arena.allocate(8 * total);
    this.#tracking(group, (automaton) => exports.findGroups(automaton, out, counts, spans, this.texts, length));
    return out;
  }

  #list(room: number, onlyFirst: boolean): Matches {
    const { arena, exports, skip, length } = this.rows;
    const [counts, spans] = [this.rows.newLane(), arena.allocate(8 * room)];
    const total = this.#tracking(0, (automaton) =>
      exports.listMatches(automaton, counts, spans, room, this.texts, skip, length, onlyFirst),
    );
    return { counts, spans, total };
  }

  /** Lends an automaton, whose states last for one pass over the batch. */
  #tracking<Result>(group: number, pass: (automaton: number) => Result): Result {
    const { exports } = this.rows;
    const arena = this.rows.arena.child();
    try {
      const program = arena.put(this.#program);
      const automaton = arena.block(exports.layOutAutomaton(0, program, group));
      exports.layOutAutomaton(automaton, program, group);
      return pass(automaton);
    } finally {
      arena.close();
    }
  }
}
