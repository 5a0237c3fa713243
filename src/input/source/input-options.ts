import { array, nonEmpty, type ObjectEntries, optional, picklist, pipe, regex, strictObject, string } from "valibot";
import { requireOptions } from "../../values/options.ts";
import { encodingNamed } from "./encoding.ts";
import type { InputOptions } from "./inputs.ts";

const ONE_CHARACTER = "one ASCII character other than a quote or a line break";
const NAMES = "a list of column names";

const styleRules = {
  dateOrder: optional(picklist(["dmy", "mdy", "ymd"], "dmy, mdy or ymd")),
  decimalMark: optional(picklist([".", ","], '"." or ","')),
};

/** The rules for `InputOptions`, wherever they are given. */
export const INPUT_RULES = {
  encoding: optional(string("an encoding's name, such as gbk")),
  delimiter: optional(pipe(string(ONE_CHARACTER), regex(/^(?:[^"\r\n\0\x80-\uffff]|\\t)$/, ONE_CHARACTER))),
  quoting: optional(picklist(["double", "backslash", "none", "escaped"], "double, backslash, none or escaped")),
  columns: optional(pipe(array(string(NAMES), NAMES), nonEmpty(NAMES))),
  missingAsNull: optional(array(string(NAMES), NAMES)),
  sheet: optional(string("a sheet's name")),
  ...styleRules,
  ifAmbiguous: optional(strictObject(styleRules, "a dateOrder, a decimalMark or both")),
} satisfies ObjectEntries & Record<keyof InputOptions, unknown>;

/** The input options among others. Each is taken from the first of `sources` that has it. */
export function inputOptionsOf(...sources: (InputOptions | undefined)[]): InputOptions {
  const names = Object.keys(INPUT_RULES) as (keyof InputOptions)[];
  return Object.fromEntries(
    names.map((name) => [name, sources.find((source) => source?.[name] !== undefined)?.[name]]),
  );
}

/** An input's own options over those of the call, checked, and each in its one spelling. */
export async function chooseOptions(own: InputOptions | undefined, given: InputOptions): Promise<InputOptions> {
  const options = inputOptionsOf(own, given);
  requireOptions("An input", options, INPUT_RULES);
  const { encoding, delimiter } = options;
  return {
    ...options,
    encoding: encoding && (await encodingNamed(encoding)),
    delimiter: delimiter?.replace(/^\\t$/, "\t"),
  };
}
