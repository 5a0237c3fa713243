// The spellings of one id. Files are read in the first by assembly/input/id-spelling.ts; older stores hold any.

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WHOLE = /^-?(0|[1-9]\d*)$/;
const GROUPED = /^-?[1-9]\d{0,2}([,'’\u00a0\u202f])\d{3}(\1\d{3})*(\.0+)?$/;
const ZERO_FRACTION = /^(-?(?:0|[1-9]\d*))[.,]0+$/;
const EXPONENT = /^-?\d([.,]\d+e[+-]?|e[+-])\d{1,3}$/i;

/** The spelling in which an id is read: a whole number's digits, a UUID in lower case, and anything else as it is. */
export function canonicalId(text: string): string {
  const id = text.replace(/^[ \t]+/, "").trimEnd();
  if (WHOLE.test(id)) return id;
  if (UUID.test(id)) return id.toLowerCase();
  if (GROUPED.test(id)) return id.replace(/\.0+$|[^\d-]/g, "");
  const number = EXPONENT.test(id) ? Number(id.replace(",", ".")) : undefined;
  return Number.isSafeInteger(number) ? String(number) : (ZERO_FRACTION.exec(id)?.[1] ?? text);
}

/** As R, Go and C write a float, as Java does, and as a spreadsheet does. */
function withExponents(digits: string): string[] {
  if (digits.length < 6 || !Number.isSafeInteger(Number(digits))) return [];
  const [mantissa, exponent] = Number(digits).toExponential().split("e+");
  const signed = `+${exponent.padStart(2, "0")}`;
  const isRound = !mantissa.includes(".");
  const spreadsheet = isRound ? [`${mantissa}E${signed}`, `${mantissa}.00E${signed}`] : [];
  return [`${mantissa}e${signed}`, `${mantissa}${isRound ? ".0" : ""}E${exponent}`, ...spreadsheet];
}

/** How else programs commonly write an id that is in its canonical spelling. */
export function otherSpellings(id: string): string[] {
  if (UUID.test(id)) return /[a-f]/.test(id) ? [id.toUpperCase()] : [];
  if (!WHOLE.test(id)) return [];
  // pandas writes one zero, and the decimals of databases and warehouses have 2, 4, 9, 10 or 18 places.
  const fractions = [1, 2, 3, 4, 6, 9, 10, 18].map((places) => `${id}.${"0".repeat(places)}`);
  const grouped = id.replace(/\B(?=(\d{3})+$)/g, ",");
  return [...fractions, `${id},0`, ...(grouped === id ? [] : [grouped, `${grouped}.00`]), ...withExponents(id)];
}

/** All that a stored column of ids may hold for the id that `text` spells, the canonical spelling first. */
export function idSpellings(text: string): string[] {
  const id = canonicalId(text);
  return [...new Set([id, text, ...otherSpellings(id)])];
}
