/** Control characters, and the marks that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out what a terminal would obey, as JSON would, except the characters of `kept`. */
export function escapeControls(text: string, kept = ""): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (kept.includes(character)) return character;
    return SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}
