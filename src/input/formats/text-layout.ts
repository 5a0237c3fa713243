// Tells CSV from JSON by the start of a text, and finds the columns.
import { TriecubeError } from "../../errors.ts";
import { inputModule } from "../../kernel/generated/input.ts";
import type { KeyCensus } from "../batch/key-census.ts";
import type { CsvLayout, JsonLayout } from "../batch/split.ts";
import { openDecoded, readStart, type StoredBytes, type TextCoding } from "../source/byte-reader.ts";
import type { Compression } from "../source/decompress.ts";
import { markedEncoding } from "../source/encoding.ts";
import type { InputOptions, OpenedInput } from "../source/inputs.ts";
import { csvLayout } from "./csv/dialect.ts";
import { logLayout } from "./csv/log-header.ts";
import { refuseForeignText } from "./foreign.ts";
import { jsonLayout } from "./json/layout.ts";
import { MAX_ROW_BYTES } from "./text-scanner.ts";

/** What is known of a text before it is decoded. */
export interface TextStart {
  compression: Compression | undefined;
  /** Its first bytes, unpacked. */
  start: Uint8Array;
  format: OpenedInput["format"];
}

const HEAD_BYTES = 1 << 16;
const JSON_OPENING = /^(?:\{\s*["}]|\[[\s[]*[{\]])/;
const JSON_NAME = /\.(?:nd)?jsonl?(?:\.gz|\.zstd?)?$/i;

/** Blank text has no layout. */
export async function textLayout(
  stored: StoredBytes,
  { compression, start: magic, format }: TextStart,
  options: InputOptions,
): Promise<{ layout: CsvLayout | JsonLayout; census?: KeyCensus } | undefined> {
  const { name } = stored;
  const encoding = markedEncoding(magic) ?? options.encoding;
  const coding: TextCoding = { compression, encoding: encoding === "utf-8" ? undefined : encoding };
  for (let length = HEAD_BYTES; length <= MAX_ROW_BYTES; length *= 16) {
    const bytes = await readStart(await openDecoded(stored, coding, 0), length);
    const start = markedEncoding(bytes) === "utf-8" ? 3 : 0;
    const head = { text: bytes.subarray(start), start, isWhole: bytes.length < length };
    const opening = new TextDecoder().decode(head.text.subarray(0, 1024)).trimStart();
    if (!format && !options.columns) refuseForeignText(name, opening);
    const kernel = length > HEAD_BYTES ? inputModule.instantiate() : inputModule.shared;
    if (format ? format === "jsonl" : JSON_OPENING.test(opening) || (opening !== "" && JSON_NAME.test(name))) {
      const found = jsonLayout(kernel, name, head, coding, format ? "" : opening);
      if (found) return found;
    } else {
      const layout =
        (options.columns ? undefined : logLayout(head, coding, options.delimiter)) ??
        csvLayout(kernel, name, head, coding, options);
      if (layout || (head.isWhole && !head.text.includes(0x22))) return layout && { layout };
    }
    if (head.isWhole) break;
  }
  throw new TriecubeError(
    "INVALID_INPUT",
    `${name}, line 1: The first row does not end within the file or the limit of 16 MiB. ` +
      "Look for a quote in it that is never closed.",
  );
}
