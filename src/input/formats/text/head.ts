import { TriecubeError } from "../../../errors.ts";
import { inputModule } from "../../../kernel/generated/input.ts";
import type { CsvLayout, JsonLayout } from "../../batch/split.ts";
import { type Coding, openDecoded, readStart, type StoredBytes } from "../../source/byte-reader.ts";
import { encodingOf } from "../../source/encoding.ts";
import type { InputOptions } from "../../source/inputs.ts";
import { csvLayout } from "./csv-dialect.ts";
import { jsonLayout } from "./json.ts";
import { MAX_ROW_BYTES } from "./scanner.ts";

const HEAD_BYTES = 1 << 16;

/** Tells CSV from JSON and finds the columns. `magic` is the first bytes, unzipped. Blank text has no layout. */
export async function textLayout(
  stored: StoredBytes,
  gzip: boolean,
  magic: Uint8Array,
  options: InputOptions,
): Promise<CsvLayout | JsonLayout | undefined> {
  const coding: Coding = { gzip, encoding: encodingOf(magic, options.encoding) };
  for (let length = HEAD_BYTES; length <= MAX_ROW_BYTES; length *= 16) {
    const bytes = await readStart(await openDecoded(stored, coding, 0), length);
    const start = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    const head = { text: bytes.subarray(start), start, isWhole: bytes.length < length };
    const opening = new TextDecoder().decode(head.text.subarray(0, 1024)).trimStart();
    const isJson =
      /^(?:\{\s*["}]|\[\s*[{\]])/.test(opening) || (opening !== "" && /\.(?:nd)?jsonl?(?:\.gz)?$/i.test(stored.name));
    const kernel = length > HEAD_BYTES ? inputModule.instantiate() : inputModule.shared;
    const layout = isJson
      ? jsonLayout(kernel, stored.name, head, coding, opening.startsWith("["))
      : csvLayout(kernel, stored.name, head, coding, options.delimiter);
    if (layout || (head.isWhole && !head.text.includes(0x22))) return layout;
    if (head.isWhole) break;
  }
  throw new TriecubeError(
    "INVALID_INPUT",
    `${stored.name}, line 1: The first row does not end within the file or the limit of 16 MiB. ` +
      "Look for a quote in it that is never closed.",
  );
}
