// A compiled regular expression, as src/expression/evaluate/regex/program.ts lays it out in 32-bit words.

/** An instruction is its operation, the next instruction and an argument. */
export enum Operation {
  /** Goes on with the next instruction, and with less priority with the argument. */
  Either = 0,
  /** Notes the position: the argument is twice a group's number for its start, and one more for its end. */
  Capture = 1,
  /** Goes on where all the argument's `Place` bits hold. */
  Assert = 2,
  /** Takes a character from the list at the argument, whose items are where ranges start and stop. */
  Take = 3,
  Match = 4,
  Fail = 5,
}

export enum Place {
  LineStart = 1,
  LineEnd = 2,
  TextStart = 4,
  TextEnd = 8,
  WordEdge = 16,
  NoWordEdge = 32,
}

/** What assertions can tell of a character. */
export enum Kind {
  None = 0,
  LineFeed = 1,
  Word = 2,
  Other = 3,
}

/** Lists are offsets from the program's start. Each has its length before its items. */
@unmanaged
export class Program {
  start: u32;
  /** Whether the longest of the leftmost matches is wanted, or the first by priority. */
  isLongest: u32;
  /** Whether a match can start only where the text does. */
  isAnchored: u32;
  /** Whether an assertion looks at the character before it. */
  looksBack: u32;
  instructions: u32;
  /** The UTF-8 with which every match starts. */
  prefix: u32;
  /** Characters that no instruction tells apart form a class. This has one of each, and -1 for the text's end. */
  samples: u32;
  /** The characters at which the class changes, and the class before the first and after each. */
  cuts: u32;
  classes: u32;

  @inline items(list: u32): usize {
    return changetype<usize>(this) + list + 4;
  }

  @inline lengthOf(list: u32): u32 {
    return load<u32>(changetype<usize>(this) + list);
  }

  /** How many items of an ascending list are at most `character`. */
  countUpTo(list: u32, character: i32): u32 {
    let low: u32 = 0;
    for (let high = this.lengthOf(list); low < high; ) {
      const middle = (low + high) >> 1;
      const isBelow = load<i32>(this.items(list) + (middle << 2)) <= character;
      low = select(middle + 1, low, isBelow);
      high = select(high, middle, isBelow);
    }
    return low;
  }

  @inline classOf(character: i32): u32 {
    return load<u32>(this.items(this.classes) + (this.countUpTo(this.cuts, character) << 2));
  }
}

export function kindOf(character: i32): Kind {
  const isWord = u32(character - 48) < 10 || u32((character | 32) - 97) < 26 || character == 95;
  return character < 0 ? Kind.None : character == 10 ? Kind.LineFeed : isWord ? Kind.Word : Kind.Other;
}

/** The `Place` bits that hold between two characters. */
export function placeBetween(before: Kind, after: Kind): u32 {
  const starts =
    before == Kind.None ? Place.TextStart | Place.LineStart : before == Kind.LineFeed ? Place.LineStart : 0;
  const ends = after == Kind.None ? Place.TextEnd | Place.LineEnd : after == Kind.LineFeed ? Place.LineEnd : 0;
  return starts | ends | ((before == Kind.Word) != (after == Kind.Word) ? Place.WordEdge : Place.NoWordEdge);
}
