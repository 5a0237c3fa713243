// Numbers for people to read. Intl is left alone, as loading its data takes longer than a query.

const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

/** `1,234,567` */
export const formatCount = (count: number): string => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");

/** `1 row`, `2 rows` */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

/** `1.5 MB`, in powers of 1024. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

const TIME_UNITS = Object.entries({ d: 86_400, h: 3600, min: 60 });

/** `45 s`, `2.5 h` */
export function formatSeconds(seconds: number): string {
  const [unit, length] = TIME_UNITS.find(([, least]) => seconds >= least) ?? ["s", 1];
  return `${Number((seconds / length).toFixed(1))} ${unit}`;
}
