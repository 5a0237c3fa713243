/** A value of `$n` whose type the caller has declared. It binds as `$n::type` does. */
export class TypedParameter {
  /** Text, NULL or a list of those. */
  readonly value: unknown;
  /** As SQL spells it, in one word: `int8`, `numeric`, `timestamptz`. */
  readonly type: string;
  readonly isArray: boolean;

  constructor(value: unknown, type: string, isArray: boolean) {
    this.value = value;
    this.type = type;
    this.isArray = isArray;
  }
}
