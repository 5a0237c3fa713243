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
 * first, then the file's other columns, then the same column of other files.
 */
export function settleStyle(guess: Guess, inFile: Style[], elsewhere: Style[]): string | undefined {
  const choicesOf = (styles: Style[]) => [...new Set(styles.map((style) => style.choice))];
  const own = choicesOf(inFile.filter((style) => isSameSetting(style, guess)));
  const beside = choicesOf(inFile.filter((style) => style.setting === guess.setting));
  const further = choicesOf(elsewhere.filter((style) => isSameSetting(style, guess)));
  const choices = own.length
    ? own
    : guess.usual
      ? [...new Set([guess.usual, ...beside])]
      : beside.length
        ? beside
        : further;
  return choices.length === 1 && guess.options.includes(choices[0]) ? choices[0] : undefined;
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
