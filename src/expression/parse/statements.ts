/** Quoted text and comments, in which a semicolon ends nothing, or a semicolon. */
const QUOTED_OR_END = /'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|;/g;
const STATEMENT_START = /\n(?=(?:select|with)\b)/i;

/**
 * Cuts a file of SQL into statements, without parsing, so that one bad statement costs only itself. In a file with no
 * semicolon, each line that starts with SELECT or WITH starts a statement.
 */
export function splitStatements(text: string): string[] {
  const plain = text.replace(QUOTED_OR_END, (match) => (match === ";" ? "\0" : /^["']/.test(match) ? match : " "));
  return plain
    .split(plain.includes("\0") ? "\0" : STATEMENT_START)
    .map((statement) => statement.trim())
    .filter((statement) => statement !== "");
}
