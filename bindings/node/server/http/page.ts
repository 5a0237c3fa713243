// The explorer's own files. They hold no data.
import { readFile } from "node:fs/promises";
import { packagedFile } from "../packaged-file.ts";
import type { HttpReply } from "./reply.ts";

const PAGE_FILES = new Map([
  ["/", ["index.html", "text/html"]],
  ["/main.js", ["main.js", "text/javascript"]],
  ["/engine.js", ["engine.js", "text/javascript"]],
  ["/style.css", ["style.css", "text/css"]],
]);

/** The file of the page at a path, if there is one. With `asksServer` the page sends its questions to this server. */
export async function pageFile(path: string, { asksServer = false } = {}): Promise<HttpReply | undefined> {
  const [file, type] = PAGE_FILES.get(path) ?? [];
  if (!file) return undefined;
  const headers = { "content-type": `${type}; charset=utf-8` };
  const bytes = await readFile(packagedFile(`explorer/${file}`));
  const body = asksServer && path === "/" ? String(bytes).replace("<html", "<html data-asks-server") : bytes;
  return { status: 200, headers, body };
}
