/** The end of `clicks-2026-01-03` or `20260103_07`. It tells a day's file from the next, which joins the same table. */
const DATE_STAMP = /(^|[-_ ]|(?<=\D))(19|20)\d\d[-_]?(0[1-9]|1[0-2])[-_]?(0[1-9]|[12]\d|3[01])[-_T\d]*$/;
/** A folder such as `dt=2026-01-03`, `2026` or `01`, which is a part of the table above it. */
const PARTITION = /=|^[-_\d]*$/;

const stem = (name: string): string => name.split(".")[0].replace(DATE_STAMP, "");

/**
 * What a build calls its cube, and a query its table: a file's name up to the first dot, less a date at its end. A
 * path that ends with a slash is a folder, and is called after its last part that is no partition.
 */
export function tableName(path: string): string | undefined {
  const parts = path.split(/[\\/]/);
  const last = parts.at(-1) || parts.findLast((part) => !PARTITION.test(part));
  return stem(last ?? "") || undefined;
}
