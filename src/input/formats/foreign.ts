// Names files that hold no table that triecube reads, which would otherwise pass for broken CSV.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns match the marks of binary formats
import { TriecubeError } from "../../errors.ts";

type Foreign = [start: RegExp, kind: string, remedy: string];

const EXPORT = "Export it as Parquet, CSV or JSON.";
const UNPACK = "Unpack it, or use gzip, Zstandard or ZIP.";
const WRONG_FILE = "Name the files that hold the rows.";

/** Patterns for the first bytes, each as the character of the same number. */
const BINARY: Foreign[] = [
  [/^\xd0\xcf\x11\xe0/, "an Excel 97 workbook, or one with a password", "Save it as .xlsx or CSV, with no password."],
  [/^\xfd7zXZ/, "compressed with xz", UNPACK],
  [/^BZh\d1AY&/, "compressed with bzip2", UNPACK],
  [/^\x04"M\x18/, "compressed with LZ4", UNPACK],
  [/^(?:\xff\x06\0\0sNaPpY|\x82SNAPPY)/, "compressed with Snappy", UNPACK],
  [/^(?:7z\xbc\xaf|Rar!\x1a)/, "a 7-Zip or RAR archive", UNPACK],
  [/^.{257}ustar[\0 ]/s, "a tar archive", UNPACK],
  [/^Obj\x01/, "Avro", EXPORT],
  [/^ORC[\0-\x1f]/, "ORC", EXPORT],
  [/^SQLite format 3/, "an SQLite database", EXPORT],
  [/^.{8}DUCK.\0/s, "a DuckDB database", EXPORT],
  [/^%PDF-/, "a PDF document", "Export its data as CSV from where it was made."],
  [/^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4})/s, "a picture", WRONG_FILE],
  [/^\0{3}.ftyp/s, "a picture or a video", WRONG_FILE],
];

/** The start of a line of a log: perhaps a word, a time, and then words with no delimiter between them. */
const LOG_LINE = String.raw`(?:[^\s,;|]+ |\w+=|\[)?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d\d? )\d\d:\d\d:\d\d[^\s,;|]*`;

const TEXT: Foreign[] = [
  [/^(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?(?:<!doctype svg|<svg[\s>])/is, "a picture", WRONG_FILE],
  [
    /^(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body|meta|table|script|div|title|h1)[\s>]/is,
    "an HTML page",
    "A download may have saved a sign-in or error page in place of the data. Export it again.",
  ],
  [/^<\?xml\s/, "XML", "If it is a server's error, download the file again. Otherwise export it as CSV or JSON."],
  [
    /^(?:\S+ ){2,4}\[\d\d?\/\w{3}\/\d{4}[: ]\d\d:\d\d:\d\d[^\]]*\] /,
    "a web server's access log",
    "Have the server log JSON, or convert the log to CSV with a header.",
  ],
  [
    new RegExp(String.raw`^${LOG_LINE}(?: [^\s,;|]+){2}(?: [^\s,;|]+ [^\n]*| [^\s,;|]+\r?|\r?)\n${LOG_LINE} `),
    "a server's log of plain lines",
    "Have the server log JSON, or convert the log to CSV with a header.",
  ],
  [/^version https:\/\/git-lfs\./, "a Git LFS pointer", "Run git lfs pull to get the file itself."],
  [
    /^(?:-- (?:MySQL|MariaDB) dump|--\s+-- PostgreSQL database dump|(?:insert into|create table) [`"\w.]+ ?[(v]|copy [^\n]+ from stdin;)/i,
    "an SQL dump",
    EXPORT,
  ],
];

function refuse(name: string, start: string, kinds: Foreign[]): void {
  const [, kind, remedy] = kinds.find(([pattern]) => pattern.test(start)) ?? [];
  if (kind) throw new TriecubeError("UNSUPPORTED", `${name} is ${kind}, which triecube does not read. ${remedy}`);
}

export const refuseForeignBytes = (name: string, magic: string): void => refuse(name, magic, BINARY);

export const refuseForeignText = (name: string, opening: string): void => refuse(name, opening, TEXT);
