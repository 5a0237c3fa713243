export { idleReaderKernel } from "./batch-builder.ts";
export { columnKey, folderColumns, nestedColumn } from "./column-names.ts";
export { contentChunks, readSplit } from "./formats.ts";
export type { FileSource, Input, InputFile, InputOptions, InputStream, OpenedInput, Source } from "./inputs.ts";
export { isFile, isStream, listInputs } from "./inputs.ts";
export type { Sample, SampleColumn } from "./sample.ts";
export { type Settlement, settleSplits } from "./settle.ts";
export type {
  BadRow,
  Batch,
  ColumnRequest,
  RawColumn,
  ReadRequest,
  Split,
  SplitReader,
  SplitReport,
  TypedColumn,
} from "./split.ts";
export { type InputTable, openInput } from "./table.ts";
