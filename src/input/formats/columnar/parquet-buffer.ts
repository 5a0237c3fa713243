import type { InputFile } from "../../source/inputs.ts";

/** The file as hyparquet reads it. */
export function asyncBuffer(file: InputFile) {
  return {
    byteLength: file.size,
    async slice(offset: number, end = file.size): Promise<ArrayBuffer> {
      const bytes = await file.read({ offset, length: end - offset });
      return (bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
    },
  };
}
