// The text that is no table: a model, a history of queries, a dictionary's values.
import { createReadStream } from "node:fs";
import { TriecubeError } from "../../../src/errors.ts";
import { markedEncoding } from "../../../src/input/source/encoding.ts";

export const nameOf = (path: string): string => (path === "-" ? "standard input" : path);

async function* readChunks(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw code === "ENOENT"
      ? new TriecubeError("NOT_FOUND", `There is no file ${path}. Check the path.`, { cause })
      : new TriecubeError("IO", `Cannot read ${nameOf(path)}: ${message}`, { cause });
  }
}

/** The text of a file, or of standard input for `-`, in pieces. It is UTF-8 unless a byte-order mark says otherwise. */
export async function* readTextPieces(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let lines = 0;
  const decode = (chunk?: Uint8Array): string => {
    decoder ??= new TextDecoder(chunk && markedEncoding(chunk), { fatal: true });
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      // The chunk may start inside a character, which is no fault.
      const [valid] = new TextDecoder(decoder.encoding).decode(chunk).split(/(?<=[^\ufffd])\ufffd/, 1);
      const place = `${nameOf(path)}, line ${lines + valid.split("\n").length}`;
      const message = `${place}: It has bytes that are not ${decoder.encoding.toUpperCase()}. Save it as UTF-8.`;
      throw new TriecubeError("INVALID_INPUT", message, { cause });
    }
  };
  for await (const chunk of readChunks(path)) {
    const piece = decode(chunk);
    for (let at = piece.indexOf("\n"); at >= 0; at = piece.indexOf("\n", at + 1)) lines++;
    yield piece;
  }
  yield decode();
}

export async function readTextFile(path: string): Promise<string> {
  let text = "";
  for await (const piece of readTextPieces(path)) text += piece;
  return text;
}
