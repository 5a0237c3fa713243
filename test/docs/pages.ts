import { readdirSync, readFileSync } from "node:fs";

export const PAGES = [
  ...["README.md", "CONTRIBUTING.md", "CHANGELOG.md"],
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

/** Its commands depend on each other, so they have a test of their own. */
export const GUIDE = "docs/guide.md";

/** The manual's fenced blocks in some languages, each with the place where it starts. */
export function examplesIn(...languages) {
  return PAGES.filter((page) => page !== GUIDE).flatMap((page) => {
    const text = readFileSync(page, "utf8");
    return [...text.matchAll(/^```(\w+)\n(.*?)^```$/gms)]
      .filter(([, language]) => languages.includes(language))
      .map((match) => ({ place: `${page}:${text.slice(0, match.index).split("\n").length}`, code: match[2] }));
  });
}
