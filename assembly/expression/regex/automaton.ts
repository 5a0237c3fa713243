// A deterministic automaton that is built as texts need it. A state is a list of the program's threads in order of
// priority, as Pike's machine would have them, so a step is worked out once and then looked up. One group is tracked:
// each thread has a register of its start and end, and a step says how the registers move. When the cache is full it is
// emptied, so no character costs more than one pass over the program.
import { Kind, kindOf, Operation, Program, placeBetween } from "./program";

/** To track this is only to test for a match. */
export const NO_GROUP = -1;

// A state is the address of its row, which has a step for each class: the next state, or 1 plus an action's address.
// Before the row are its threads, and last a u32 header: their number, then `HAS_MATCHED` and the last character's kind.
export const UNKNOWN_STEP: u32 = 1;
const HAS_MATCHED: u32 = 4;
const COUNT_SHIFT: u32 = 3;

// A thread is its instruction's number times 4, with these.
/** It began later than the thread before it. */
const IS_LATER: u32 = 1;
/** Its register is in use. */
const HAS_CAPTURED: u32 = 2;

// A source gives a register's new value. It is 8 times the number of an old register, with these. Register 0 is empty.
export const SETS_START: u32 = 1;
export const SETS_END: u32 = 2;
export const IS_MATCH: u32 = 4;

/** What a step does beyond changing the state. Its moves follow it, each a register's offset and its source. */
@unmanaged
export class Action {
  /** 0 ends the search. */
  next: usize;
  /** The source of a match that ends here, or 0. */
  match: u32;
  /** Whether no thread is left, so that the search may leap to the prefix. */
  isIdle: u32;
  moves: u32;
}

const BUCKETS: u32 = 1 << 13;
const LEAST_CACHE_BYTES: u32 = 1 << 19;

@unmanaged
export class Automaton {
  program: Program;
  group: i32;
  /** For each byte, its class's offset in a row. Bytes past ASCII have the last, whose step is never known. */
  columns: usize;
  /** The first state, by the kind of character before it. */
  firsts: usize;
  /** Two sets, of which moves fill one from the other. */
  registers: usize;
  spareRegisters: usize;
  /** The group's span in the last match, with a start of 0 if it took no part. */
  start: usize;
  end: usize;
  private rowBytes: u32;
  /** For each instruction, the last pass that came to it, and the last that made it a thread. */
  private visits: usize;
  private pass: u32;
  private stack: usize;
  private threads: usize;
  private moves: usize;
  private buckets: usize;
  private states: u32;
  private free: usize;
  private limit: usize;

  /** Lays an automaton out in `block`, and gives its size. With a `block` of 0, it only measures. */
  static layOut(block: usize, program: Program, group: i32): u32 {
    const pairs = (program.lengthOf(program.instructions) / 3 + 2) << 3;
    const rowBytes = (program.lengthOf(program.samples) + 1) << 2;
    const columns = block + offsetof<Automaton>();
    const firsts = columns + 1024 + 6 * pairs;
    const limit = firsts + 16 + (BUCKETS << 2) + LEAST_CACHE_BYTES + 4 * (pairs + rowBytes);
    if (block) {
      const automaton = changetype<Automaton>(block);
      automaton.program = program;
      automaton.group = group;
      automaton.rowBytes = rowBytes;
      automaton.columns = columns;
      automaton.registers = columns + 1024;
      automaton.spareRegisters = automaton.registers + pairs;
      automaton.visits = automaton.spareRegisters + pairs;
      automaton.pass = 0;
      automaton.stack = automaton.visits + pairs;
      automaton.threads = automaton.stack + pairs;
      automaton.moves = automaton.threads + pairs;
      automaton.firsts = firsts;
      automaton.buckets = firsts + 16;
      automaton.limit = limit;
      memory.fill(automaton.registers, 0, 3 * pairs);
      for (let byte = 0; byte < 256; byte++) {
        store<u32>(columns + (byte << 2), byte < 128 ? program.classOf(byte) << 2 : rowBytes - 4);
      }
      automaton.empty();
    }
    return limit - block;
  }

  private empty(): void {
    this.free = this.buckets + (BUCKETS << 2);
    this.states = 0;
    memory.fill(this.firsts, 0, this.free - this.firsts);
  }

  /** Empties the cache if a state and an action of so many threads may not fit, and tells whether it did. */
  private makeRoom(threads: u32): bool {
    const isFull = this.states >= BUCKETS / 2 || this.free + this.rowBytes + 12 * threads + 32 > this.limit;
    if (isFull) this.empty();
    return isFull;
  }

  /** The state of the listed threads. */
  private stateOf(count: u32, flags: u32): usize {
    const bytes = (count + 1) << 2;
    const header = (count << COUNT_SHIFT) | flags;
    store<u32>(this.threads + bytes - 4, header);
    let hash: u32 = 0;
    for (let at = this.threads; at < this.threads + bytes; at += 4) hash = (rotl(hash, 5) ^ load<u32>(at)) * 0x9e3779b1;
    let bucket = hash >> 19;
    for (; load<u32>(this.buckets + (bucket << 2)); bucket = (bucket + 1) % BUCKETS) {
      const state = load<u32>(this.buckets + (bucket << 2));
      if (load<u32>(state - 4) == header && !memory.compare(state - bytes, this.threads, bytes)) return state;
    }
    memory.copy(this.free, this.threads, bytes);
    const made = this.free + bytes;
    this.free = made + this.rowBytes;
    for (let at = made; at < this.free; at += 4) store<u32>(at, UNKNOWN_STEP);
    store<u32>(this.buckets + (bucket << 2), made);
    this.states++;
    return made;
  }

  /** Makes the state in which a search starts. */
  addFirst(before: Kind): usize {
    this.makeRoom(0);
    const state = this.stateOf(0, before);
    store<u32>(this.firsts + (before << 2), state);
    return state;
  }

  /** Works out a state's step for a class, and gives it. The state may be gone afterwards. */
  addStep(state: usize, column: u32): u32 {
    const program = this.program;
    const instructions = program.items(program.instructions);
    const header = load<u32>(state - 4);
    const count = header >> COUNT_SHIFT;
    const character = load<i32>(program.items(program.samples) + column);
    const place = placeBetween(header & 3, kindOf(character));
    const isLongest = program.isLongest != 0 && this.group != NO_GROUP;
    const pass = ++this.pass;
    let match: u32 = 0;
    let taken: u32 = 0;
    let moves: u32 = 0;
    let changes = false;
    let later: u32 = 0;
    // After the state's threads, a new one starts, unless there is a match already.
    for (let i: u32 = 0; i < count + u32(!(header & HAS_MATCHED)); i++) {
      const thread = i < count ? load<u32>(state - ((count + 1 - i) << 2)) : (program.start << 2) | IS_LATER;
      if (match && (!isLongest || thread & IS_LATER)) break;
      later |= thread & u32(isLongest);
      store<u32>(this.stack, thread >> 2);
      store<u32>(this.stack, thread & HAS_CAPTURED ? (i + 1) << 3 : i == count && !this.group ? SETS_START : 0, 4);
      for (let top = this.stack; top >= this.stack && (isLongest || !match); top -= 8) {
        let source = load<u32>(top, 4);
        for (let at = load<u32>(top); load<u32>(this.visits + (at << 3)) != pass; ) {
          store<u32>(this.visits + (at << 3), pass);
          const operation = load<i32>(instructions + at * 12);
          const argument = load<u32>(instructions + at * 12, 8);
          at = load<u32>(instructions + at * 12, 4);
          if (operation == Operation.Either) {
            store<u32>(top, argument);
            store<u32>(top, source, 4);
            top += 8;
          } else if (operation == Operation.Capture) {
            if (i32(argument >> 1) == this.group) source |= SETS_START << (argument & 1);
          } else if (operation != Operation.Assert || argument & ~place) {
            if (operation == Operation.Match) match = source | IS_MATCH | (this.group ? 0 : SETS_END);
            if (operation != Operation.Take || !(program.countUpTo(argument, character) & 1)) break;
            if (load<u32>(this.visits + (at << 3), 4) == pass) break;
            store<u32>(this.visits + (at << 3), pass, 4);
            store<u32>(this.threads + (taken++ << 2), (at << 2) | (source ? HAS_CAPTURED : 0) | later);
            later = 0;
            store<u32>(this.moves + (moves << 3), taken << 3);
            store<u32>(this.moves + (moves << 3), source, 4);
            moves += u32(source != 0);
            changes = changes || (source != 0 && source != taken << 3);
            break;
          }
        }
      }
    }
    const hasMatched = match != 0 || (header & HAS_MATCHED) != 0;
    const ends =
      character < 0 || (hasMatched && this.group == NO_GROUP) || (!taken && (hasMatched || program.isAnchored != 0));
    const isIdle = !taken && program.lengthOf(program.prefix) != 0;
    const wasEmptied = this.makeRoom(taken);
    const kind = program.looksBack ? kindOf(character) : Kind.Other;
    let step = ends ? 0 : this.stateOf(taken, (hasMatched ? HAS_MATCHED : 0) | kind);
    if (ends || match || changes || isIdle) {
      const action = changetype<Action>(this.free);
      action.next = step;
      action.match = match;
      action.isIdle = u32(isIdle);
      action.moves = changes ? moves : 0;
      memory.copy(this.free + offsetof<Action>(), this.moves, action.moves << 3);
      step = this.free + 1;
      this.free += offsetof<Action>() + (action.moves << 3);
    }
    if (!wasEmptied) store<u32>(state + column, step);
    return step;
  }
}
