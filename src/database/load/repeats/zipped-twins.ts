import { isFile, type OpenedInput } from "../../../input/index.ts";
import { hashFile } from "../../../input/table/fingerprint.ts";

const ZIPPED_ENDING = /\.(gz|gzip|zst|zstd)$/i;

/** The inputs that are only zipped copies of their neighbours, as `gzip --keep` and log rotation leave them. */
export async function zippedTwins(inputs: readonly OpenedInput[]): Promise<OpenedInput[]> {
  const files = new Map(inputs.filter(isFile).map((file) => [file.name, file]));
  const twins: OpenedInput[] = [];
  for (const file of files.values()) {
    const plain = files.get(file.name.replace(ZIPPED_ENDING, ""));
    if (!plain || plain === file) continue;
    const [first, second] = await Promise.all([plain, file].map((one) => hashFile(one, { context: "", lengths: [] })));
    if (first.hash === second.hash) twins.push(file);
  }
  return twins;
}
