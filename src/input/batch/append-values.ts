// Adds JavaScript values to a batch, spelled as a file would spell them.
import { encodeStrings } from "../../kernel/utf8-column.ts";
import { type BatchBuilder, Origin } from "./batch-builder.ts";

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const hexOf = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Bytes are their text if they are UTF-8, else `\x` and their digits, so that no two values become one. */
function spellBytes(bytes: Uint8Array): string {
  try {
    const text = strictDecoder.decode(bytes);
    if (!text.startsWith("\\x")) return text;
  } catch {}
  return `\\x${hexOf(bytes)}`;
}

export const isScalar = (value: unknown): boolean =>
  typeof value === "object"
    ? value === null || value instanceof Date || value instanceof Uint8Array
    : typeof value !== "function" && typeof value !== "symbol";

/** Adds flat JavaScript values to a column. */
export function appendValues(builder: BatchBuilder, index: number, values: ArrayLike<unknown>): void {
  const texts: string[] = new Array(values.length);
  const validity = new Uint8Array((values.length + 7) >> 3);
  let origins = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value === null || value === undefined) {
      texts[row] = "";
      continue;
    }
    validity[row >> 3] |= 1 << (row & 7);
    if (typeof value === "string" || value instanceof Uint8Array) {
      origins |= Origin.String;
      texts[row] = typeof value === "string" ? value : spellBytes(value);
    } else if (typeof value === "number" && !Number.isSafeInteger(value)) {
      const isHuge = Number.isInteger(value);
      origins |= Origin.Scalar | Origin.Float | (isHuge ? Origin.HugeDouble : 0);
      texts[row] = isHuge ? value.toExponential() : String(value);
    } else {
      origins |= Origin.Scalar;
      texts[row] = value instanceof Date ? value.toISOString() : String(value);
    }
  }
  const { bytes, offsets } = encodeStrings(texts);
  const { kernel } = builder;
  kernel.scoped((scope) => {
    const column = builder.column(index);
    kernel.exports.appendStrings(column, scope.put(bytes), scope.put(offsets), texts.length, scope.put(validity), 0);
  });
  builder.addOrigins(index, origins);
}
