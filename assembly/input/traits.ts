/** What reading a value shows about it, as bits. src/input/typing/survey.ts has the same list. */
export enum Trait {
  /** It is no value of the kind that was tried. */
  Misfit = 1,
  /** It is one only where that kind is expected, as `007` is a number, `20260101` a date and `yes` a boolean. */
  Loose = 2,
  /** A number with a decimal mark. */
  Marked = 4,
  /** A number with points or commas between its thousands. */
  Grouped = 8,
  Exponent = 16,
  /** A number with more digits than 64 bits hold. */
  Long = 32,
  NotFinite = 64,
  /** A number that is no 64-bit integer. */
  NotInteger = 128,
  /** A date with a time of day. */
  Clock = 256,
  /** An instant: an epoch, or a time with its offset. */
  Zoned = 512,
  /** A date that was read by the given order of day, month and year. */
  Ordered = 1024,
  /** Such a date with something else than points between its parts. */
  Undotted = 2048,
  /** A misfit that is a time but for its zone, an abbreviation such as BST, which means several. */
  NamedZone = 4096,
  /** A number with more digits than programs print of a binary float. */
  Precise = 8192,
  /** A number that is written with more than 18 digits. */
  ManyDigits = 16384,
}

/** A bit beside a style. With it a time may be a spreadsheet's serial number, and a number may be NaN. */
export const LENIENT: u32 = 256;
