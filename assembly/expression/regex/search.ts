// Runs an automaton on texts.
import { integerAt, isSet, lengthOf, nextCharacter, setInteger, setSpan, startOf } from "../lanes";
import { find } from "../substrings";
import { Action, Automaton, SETS_END, SETS_START, UNKNOWN_STEP } from "./automaton";
import { Kind, kindOf, Program } from "./program";

export function layOutAutomaton(block: usize, program: usize, group: i32): u32 {
  return Automaton.layOut(block, changetype<Program>(program), group);
}

/** The character of `width` bytes, which is at least 2. */
function characterAt(at: usize, width: u32): i32 {
  let character = u32(load<u8>(at)) & (0x7f >> width);
  for (let i: u32 = 1; i < width; i++) character = (character << 6) | (load<u8>(at + i) & 63);
  return character;
}

function copyRegister(target: usize, registers: usize, source: u32, at: usize): void {
  store<u32>(target, select<u32>(at, load<u32>(registers + (source & ~7)), source & SETS_START));
  store<u32>(target, select<u32>(at, load<u32>(registers + (source & ~7), 4), source & SETS_END), 4);
}

/** Looks for a match from `at` on, in the text from `text` up to `end`. */
function search(automaton: Automaton, text: usize, at: usize, end: usize): bool {
  const program = automaton.program;
  const columns = automaton.columns;
  const prefixBytes = program.lengthOf(program.prefix);
  const before = at == text ? Kind.None : program.looksBack ? kindOf(load<u8>(at - 1)) : Kind.Other;
  let state: usize = load<u32>(automaton.firsts + (before << 2)) || automaton.addFirst(before);
  let isIdle = prefixBytes != 0;
  let hasMatched = false;
  while (true) {
    // No assertion comes before a prefix, so the state holds for any place.
    if (isIdle) {
      at = find(at, end, program.items(program.prefix), prefixBytes);
      if (!at) return false;
    }
    let step = UNKNOWN_STEP;
    for (; at < end; at++) {
      step = load<u32>(state + load<u32>(columns + (u32(load<u8>(at)) << 2)));
      if (step & 1) break;
      state = step;
    }
    let next = at + 1;
    if (at >= end || step == UNKNOWN_STEP) {
      let column: u32 = 0;
      if (at < end) {
        next = nextCharacter(at);
        column =
          next == at + 1
            ? load<u32>(columns + (u32(load<u8>(at) & 127) << 2))
            : program.classOf(characterAt(at, next - at)) << 2;
      }
      step = load<u32>(state + column);
      if (step == UNKNOWN_STEP) step = automaton.addStep(state, column);
    }
    state = step;
    isIdle = false;
    if (step & 1) {
      const action = changetype<Action>(step - 1);
      const registers = automaton.registers;
      const match = action.match;
      if (match) {
        inline.always(copyRegister(changetype<usize>(automaton) + offsetof<Automaton>("start"), registers, match, at));
        hasMatched = true;
      }
      state = action.next;
      if (!state) return hasMatched;
      if (action.moves) {
        const spare = automaton.spareRegisters;
        for (let move = step - 1 + offsetof<Action>(), last = move + (action.moves << 3); move < last; move += 8) {
          inline.always(copyRegister(spare + load<u32>(move), registers, load<u32>(move, 4), at));
        }
        automaton.registers = spare;
        automaton.spareRegisters = registers;
      }
      isIdle = action.isIdle != 0;
    }
    at = next;
  }
}

/** Writes the span of the tracked group, which is empty if it took no part, and tells whether it did. */
function putGroup(automaton: Automaton, spans: usize, index: u32, text: usize): bool {
  const tookPart = automaton.start != 0;
  setSpan(spans, index, tookPart ? automaton.start : text, tookPart ? automaton.end : text);
  return tookPart;
}

/** Marks the texts that have a match. Unless `spans` is 0, it gets the group in the first, and `absent` where it has none. */
export function findFirstMatches(
  block: usize,
  matched: usize,
  spans: usize,
  absent: usize,
  texts: usize,
  skip: usize,
  count: u32,
): void {
  const automaton = changetype<Automaton>(block);
  for (let row: u32 = 0; row < count; row++) {
    const text = startOf(texts, row);
    automaton.start = 0;
    store<bool>(matched + row, !isSet(skip, row) && search(automaton, text, text, text + lengthOf(texts, row)));
    if (spans) store<bool>(absent + row, !putGroup(automaton, spans, row, text));
  }
}

/** Counts each text's matches, or only its first, and lists the spans of up to `room` in all. Gives how many there are. */
export function listMatches(
  block: usize,
  counts: usize,
  spans: usize,
  room: u32,
  texts: usize,
  skip: usize,
  count: u32,
  onlyFirst: bool,
): f64 {
  const automaton = changetype<Automaton>(block);
  let total: i64 = 0;
  for (let row: u32 = 0; row < count; row++) {
    const text = startOf(texts, row);
    const end = text + lengthOf(texts, row);
    const before = total;
    for (let at = text; !isSet(skip, row) && at <= end && search(automaton, text, at, end); ) {
      if (total < i64(room)) putGroup(automaton, spans, u32(total), text);
      total++;
      if (onlyFirst) break;
      at = automaton.end > automaton.start ? automaton.end : nextCharacter(automaton.end);
    }
    setInteger(counts, row, total - before);
  }
  return f64(total);
}

/** Writes a group's span for each listed match. */
export function findGroups(block: usize, out: usize, counts: usize, spans: usize, texts: usize, count: u32): void {
  const automaton = changetype<Automaton>(block);
  for (let row: u32 = 0, match: u32 = 0; row < count; row++) {
    const text = startOf(texts, row);
    for (const last = match + u32(integerAt(counts, row)); match < last; match++) {
      search(automaton, text, startOf(spans, match), text + lengthOf(texts, row));
      putGroup(automaton, out, match, text);
    }
  }
}
