// Settles 03/04/2026 and 1,234 by what other values show.
import { TriecubeError } from "../../errors.ts";
import type { Guess, Style } from "../batch/split.ts";

const SETTINGS = {
  dateOrder: { flag: "--date-order", question: "which part is the day, the month and the year" },
  decimalMark: { flag: "--decimal-mark", question: "whether its mark stands before decimals or thousands" },
};

export const isSameSetting = (a: Style, b: Style): boolean => a.setting === b.setting && a.column === b.column;

/**
 * The style that a guess should have had, or `undefined` if nothing settles it. The same column of the same file counts
 * first, then the file's other columns, then the same column of other files, then the cube's earlier loads.
 */
export function settleStyle(guess: Guess, inFile: Style[], elsewhere: Style[]): string | undefined {
  const choicesOf = (styles: Style[]) => [...new Set(styles.map((style) => style.choice))];
  const own = choicesOf(inFile.filter((style) => isSameSetting(style, guess)));
  const beside = choicesOf(inFile.filter((style) => style.setting === guess.setting));
  const further = choicesOf(elsewhere.filter((style) => isSameSetting(style, guess)));
  const usual = guess.usual ? [guess.usual] : [];
  // Dates with points start with the day, however other files write theirs with slashes.
  const firm = guess.setting === "dateOrder" ? usual : [];
  const outside = [firm, further, guess.remembered ? [guess.remembered] : [], usual].find((list) => list.length) ?? [];
  // Other columns alone do not overrule the usual reading: they only put it in doubt.
  const doubted = beside.length && !outside.includes(beside[0]) ? usual : [];
  const choices = [own, [...new Set([...doubted, ...beside])], outside].find((list) => list.length) ?? [];
  return choices.length === 1 && guess.options.includes(choices[0]) ? choices[0] : undefined;
}

/** What earlier loads showed of a column or, failing that, of all the others alike. */
export function recallStyle(remembered: Style[], { column, setting }: Omit<Style, "choice">): string | undefined {
  const alike = remembered.filter((style) => style.setting === setting && !style.assumed);
  const own = alike.find((style) => style.column === column);
  return (own ?? (alike.every(({ choice }) => choice === alike[0].choice) ? alike[0] : undefined))?.choice;
}

/** `remembered`, brought up to date by a load's evidence. A column that its files spell in two ways is forgotten. */
export function learnStyles(remembered: Style[], evidence: Style[]): Style[] {
  const learnt = new Map<string, Style | undefined>();
  for (const style of evidence) {
    const key = `${style.setting} ${style.column}`;
    learnt.set(key, learnt.has(key) && learnt.get(key)?.choice !== style.choice ? undefined : style);
  }
  const known = new Map([
    ...remembered.map((style) => [`${style.setting} ${style.column}`, style] as const),
    ...learnt,
  ]);
  return [...known.values()].filter((style) => style !== undefined);
}

/** The decimal marks that a load took for granted, as nothing showed them. */
export function assumedStyles(guesses: Guess[], evidence: Style[]): Style[] {
  if (evidence.some(({ setting }) => setting === "decimalMark")) return [];
  return guesses
    .filter(({ setting, choice, usual, remembered }) => setting === "decimalMark" && choice === usual && !remembered)
    .map(({ column, setting, choice }) => ({ column, setting, choice, assumed: true }));
}

/** Refuses evidence which shows that an earlier load may have read thousands as decimals. */
export function requireAssumed(label: string, remembered: Style[], evidence: Style[]): void {
  const isDisproved = (style: Style): boolean =>
    evidence.some((shown) => isSameSetting(shown, style) && shown.choice !== style.choice);
  const disproved = remembered.find((style) => style.assumed && isDisproved(style));
  if (!disproved) return;
  throw new TriecubeError(
    "INVALID_INPUT",
    `${label}, column ${JSON.stringify(disproved.column)}: Its numbers have a decimal comma, but an earlier load read the likes of 2.000 in this column as 2. ` +
      'If those were thousands, load their days again with --replace and --decimal-mark ",". If not, give --decimal-mark "," (decimalMark in the API) to this load.',
  );
}

function advice({ setting }: Style, options: string[]): string {
  const choices = options.map((option) => (setting === "decimalMark" ? `"${option}"` : option)).join(" or ");
  return `Set ${SETTINGS[setting].flag} (${setting} in the API) to ${choices}.`;
}

export function ambiguous(place: string, guess: Guess): TriecubeError {
  const { question } = SETTINGS[guess.setting];
  const message = `${place}: ${JSON.stringify(guess.value)} is ambiguous: no value near it shows ${question}.`;
  return new TriecubeError("INVALID_INPUT", `${message} ${advice(guess, guess.options)}`);
}

export function inconsistent(file: string, a: Style, b: Style): TriecubeError {
  const message = `${file}, column ${JSON.stringify(a.column)}: Its spellings contradict each other.`;
  return new TriecubeError("INVALID_INPUT", `${message} ${advice(a, [a.choice, b.choice])}`);
}
