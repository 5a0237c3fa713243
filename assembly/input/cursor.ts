import { validUtf8Length } from "./utf8";

/** Why a scanner returned. src/input/formats/text-scanner.ts has the same list. */
export enum Outcome {
  /** No whole row is left in the window. */
  Drained,
  /** The split's last row has been read. */
  Stopped,
  /** Some JSON keys have no columns yet. */
  NewKeys,
  /** The JSON around a list of rows comes next. */
  OutsideList,
  // The rest are bad rows, which the scanner has passed.
  InvalidBytes,
  Ragged,
  StrayQuote,
  Syntax,
  Surrogate,
  NewHeader,
  Totals,
}

/** A scanner's place in a window of text, which 64 zero bytes follow. JavaScript reads the first five fields. */
@unmanaged
export class Cursor {
  /** How many line breaks lie before `at`. */
  lines: i64;
  /** How many lie before the last bad row. */
  badLines: i64;
  /** The first byte that is not consumed. */
  at: usize;
  badStart: usize;
  /** What the outcome is about: a count of fields, a key or an address. */
  detail: u32;
  end: usize;
  /** The scan stops after a line feed at or past this address. */
  stop: usize;
  /** The next byte that is not UTF-8, or `end`. */
  invalid: usize;

  open(data: usize, length: usize, stopOffset: usize): void {
    this.at = data;
    this.end = data + length;
    this.stop = data + stopOffset;
    this.invalid = this.end;
  }

  findInvalid(): void {
    this.invalid = this.at + validUtf8Length(this.at, this.end - this.at);
  }
}
