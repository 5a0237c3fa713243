/** What a typed format said that a column's values are, as bits. src/input/batch/batch-builder.ts has the same list. */
export enum Origin {
  String = 1,
  /** A number, boolean or time, which we or a program spelled. */
  Scalar = 2,
  /** A binary float, whose last digits may be noise. */
  Float = 4,
  /** A double too large to be an exact whole number. */
  HugeDouble = 8,
  /** The same of a 32-bit float. */
  HugeSingle = 16,
  /** A number of JSON with a fraction, whose zeros at the end are as its writer left them. */
  Written = 32,
}
