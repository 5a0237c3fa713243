// Turns what RE2JS compiled into the program that assembly/expression/regex runs. RE2JS does not document its
// instructions, so package.json names one version of it.
import type { RE2JS } from "re2js";
import { caseVariants } from "../../scalars/regex.ts";

interface Instruction {
  op: number;
  out: number;
  arg: number;
  /** One character, or the first and last of each range. */
  runes: Int32Array;
}

// RE2JS's operations, and its flags.
const [ALT, ALT_MATCH, CAPTURE, EMPTY_WIDTH, FAIL, MATCH, NOP, RUNE, RUNE1] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const FOLD_CASE = 1;
const TEXT_START = 4;
/** The assertions of a line's start and of a word's edge. */
const LOOKS_BACK = 1 | 16 | 32;

/** The kernel's operations, by RE2JS's. All others take a character. */
const OPERATIONS: Record<number, number> = {
  [ALT]: 0,
  [ALT_MATCH]: 0,
  [CAPTURE]: 1,
  [EMPTY_WIDTH]: 2,
  [NOP]: 2,
  [MATCH]: 4,
  [FAIL]: 5,
};
const TAKE = 3;
const HEADER_WORDS = 9;
/** A longer one would find no fewer places, and would make finding them slower at worst. */
const MAX_PREFIX = 16;

/** A set of characters, as those at which its ranges start and stop. */
type Edges = number[];

const LINE_FEED: Edges = [10, 11];
const WORD: Edges = [48, 58, 65, 91, 95, 96, 97, 123];

function edgesOf({ op, arg, runes }: Instruction): Edges {
  if (runes.length > 1) return Array.from(runes, (rune, i) => rune + (i & 1));
  const folds = op === RUNE && runes.length === 1 && arg & FOLD_CASE;
  return (folds ? caseVariants(runes[0]) : [...runes]).flatMap((rune) => [rune, rune + 1]);
}

/** Sorts characters into the classes that no set tells apart, numbered from 1. */
function classify(sets: Edges[]): { samples: number[]; cuts: number[]; classes: number[] } {
  const starts = [...new Set([0, ...sets.flat()])].sort((a, b) => a - b);
  const places = new Map(starts.map((start, i) => [start, i]));
  const labels = starts.map(() => 0);
  let lastLabel = 0;
  for (const edges of sets) {
    const inside = new Map<number, number>();
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let i = places.get(edges[edge]) as number; starts[i] < edges[edge + 1]; i++) {
        if (!inside.has(labels[i])) inside.set(labels[i], ++lastLabel);
        labels[i] = inside.get(labels[i]) as number;
      }
    }
  }
  const [samples, numbers] = [[-1], new Map<number, number>()];
  for (const [i, label] of labels.entries()) if (!numbers.has(label)) numbers.set(label, samples.push(starts[i]) - 1);
  return { samples, cuts: starts.slice(1), classes: labels.map((label) => numbers.get(label) as number) };
}

function prefixOf(instructions: Instruction[], start: number): Uint8Array {
  const runes: number[] = [];
  for (let at = instructions[start]; runes.length < MAX_PREFIX; at = instructions[at.out]) {
    if (at.op === RUNE1) runes.push(at.runes[0]);
    else if (at.op !== NOP && at.op !== CAPTURE) break;
  }
  return new TextEncoder().encode(String.fromCodePoint(...runes));
}

function layOut(regex: RE2JS): Int32Array {
  const { prog, longest, cond } = regex.re2();
  const instructions: Instruction[] = prog.inst;
  const words = new Array<number>(HEADER_WORDS).fill(0);
  const addList = (items: Iterable<number>, length: number): number => {
    const offset = 4 * (words.push(length) - 1);
    for (const item of items) words.push(item);
    return offset;
  };
  const sets = [LINE_FEED, WORD];
  // The copies that a count in braces makes share their characters.
  const listed = new Map<Int32Array | number, number>();
  const code = instructions.flatMap((instruction) => {
    const { op, out, arg, runes } = instruction;
    if (op in OPERATIONS) return [OPERATIONS[op], out, op === NOP ? 0 : arg];
    const key = runes.length === 1 ? 2 * runes[0] + (arg & FOLD_CASE) : runes;
    if (!listed.has(key)) {
      const edges = edgesOf(instruction);
      sets.push(edges);
      listed.set(key, addList(edges, edges.length));
    }
    return [TAKE, out, listed.get(key) as number];
  });
  const prefix = prefixOf(instructions, prog.start);
  const padded = new Uint8Array(4 * MAX_PREFIX);
  padded.set(prefix);
  const { samples, cuts, classes } = classify(sets);
  const program = [
    prog.start,
    Number(longest),
    cond & TEXT_START,
    Number(instructions.some(({ op, arg }) => op === EMPTY_WIDTH && arg & LOOKS_BACK)),
    addList(code, code.length),
    addList(new Int32Array(padded.buffer), prefix.length),
    ...[samples, cuts, classes].map((list) => addList(list, list.length)),
  ];
  words.splice(0, HEADER_WORDS, ...program);
  return Int32Array.from(words);
}

const programs = new WeakMap<RE2JS, Int32Array>();

export function programOf(regex: RE2JS): Int32Array {
  if (!programs.has(regex)) programs.set(regex, layOut(regex));
  return programs.get(regex) as Int32Array;
}
