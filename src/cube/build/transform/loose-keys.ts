// Keys that look the same to whoever typed them, although their bytes differ.
import { columnLength, decodeStrings, encodeStrings, type Utf8Column } from "../../../kernel/utf8-column.ts";
import type { CodedColumn } from "../../../values/coded-column.ts";

const SPACE = 0x20;

function mayDiffer(texts: Utf8Column): boolean {
  const { bytes, offsets } = texts;
  for (let i = 0; i < columnLength(texts); i++) {
    const [start, end] = [offsets[i], offsets[i + 1]];
    if (start < end && (bytes[start] <= SPACE || bytes[end - 1] <= SPACE)) return true;
  }
  for (let at = 0; at < bytes.length; at++) if (bytes[at] >= 0x80) return true;
  return false;
}

/** A column of text without spaces around its values, and in one Unicode form. It is the same object if none changes. */
export function loosenKeys(column: CodedColumn): CodedColumn {
  if (!("offsets" in column.values) || !mayDiffer(column.values)) return column;
  const texts = decodeStrings(column.values);
  const loose = texts.map((text) => text.trim().normalize("NFKC"));
  return loose.every((text, i) => text === texts[i]) ? column : { codes: column.codes, values: encodeStrings(loose) };
}
