// Reads the fields of JSON that a column holds as text. Each different text is scanned once.
import { columnLength, type Utf8Column } from "../../../kernel/utf8-column.ts";
import type { Codes } from "../../../values/coded-column.ts";
import { BatchBuilder, copyCodes, type InputKernel, type RawBatch } from "../../batch/batch-builder.ts";
import type { RawColumn } from "../../batch/split.ts";
import { ROOM_PER_BYTE } from "../text-scanner.ts";
import { KeyRouter } from "./router.ts";

/** What a text turned out to be, as assembly/input/json.ts marks it. */
export const Verdict = { Json: 0, Text: 1, Broken: 2 } as const;

/** Texts are copied to the kernel about so many bytes at a time. */
const STEP_BYTES = 1 << 18;

/** Adds a row of fields to the builder for each text, and gives each text's verdict. */
function scanTexts(router: KeyRouter, builder: BatchBuilder, texts: Utf8Column): Uint8Array {
  const { kernel } = builder;
  const { bytes, offsets } = texts;
  const count = columnLength(texts);
  return kernel.scoped((outer) => {
    const [starts, verdicts] = [outer.put(offsets), outer.allocate(count)];
    for (let start = 0, end = 0; start < count; start = end) {
      do end++;
      while (end < count && offsets[end] - offsets[start] < STEP_BYTES);
      kernel.scoped((scope) => {
        const part = bytes.subarray(offsets[start], offsets[end]);
        const [text, room] = [scope.put(part) - offsets[start], scope.allocate((part.length + 64) * ROOM_PER_BYTE)];
        router.run(() =>
          kernel.exports.scanJsonTexts(router.address, builder.address, text, starts, end, room, verdicts),
        );
      });
    }
    return kernel.u8(verdicts, count).slice();
  });
}

/** For each row of `parent`, the code that its text has in `ofTexts`. */
function spread(kernel: InputKernel, parent: Codes, ofTexts: Codes): Codes {
  const map = new Uint32Array(ofTexts.length + 1);
  map.set(ofTexts, 1);
  const [from, to] = [parent, ofTexts].map((codes) => Math.log2(codes.BYTES_PER_ELEMENT));
  return kernel.scoped((scope) => {
    const codes = scope.allocate(parent.length << to);
    kernel.exports.mapCodes(scope.put(parent), from, parent.length, scope.put(map), codes, to);
    return copyCodes(kernel, codes, to, parent.length);
  });
}

/** The `wanted` fields of the column `name`, the keys that its texts have, and a verdict for each text. */
export function readJsonFields(kernel: InputKernel, name: string, column: RawColumn, wanted: string[]) {
  const router = new KeyRouter(kernel, wanted, name);
  const builder = new BatchBuilder(wanted.length, kernel);
  const verdicts = scanTexts(router, builder, column.values);
  const fields: RawBatch["columns"] = builder
    .take()
    .columns.map((field) => ({ ...field, codes: spread(kernel, column.codes, field.codes) }));
  builder.release();
  return { fields, verdicts, ...router.close() };
}
