// The library's messages name the command line's flags. On the page they must name its controls.

/** The label of the control for each flag. */
export const CONTROLS = {
  "--encoding": "Encoding",
  "--delimiter": "Delimiter",
  "--quoting": "Quoting",
  "--columns": "Column names",
  "--sheet": "Sheet",
  "--date-order": "Date order",
  "--decimal-mark": "Decimal mark",
  "--zone": "Time zone",
  "--max-bad-rows": "Bad rows to skip",
  "--allow-repeats": "Repeated rows",
  "--append": "Add to the cube",
  "--replace": "Replace the whole cube",
} as const;

/** A quoted value comes first, so that a user's own text is passed over. */
const ADVICE = /the model's "types"|"(?:[^"\\\n]|\\.)*"|(--[a-z-]+)(?: all\b)?| \(\w+ in the API\)/g;

export function pointingToControls(message: string): string {
  return message.replace(ADVICE, (found, flag?: keyof typeof CONTROLS) => {
    if (flag) return flag in CONTROLS ? `“${CONTROLS[flag]}”` : found;
    if (found.startsWith('"')) return found;
    return found.endsWith('"types"') ? "its “Type”" : "";
  });
}
