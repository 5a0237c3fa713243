export { idleReaderKernel } from "./batch/batch-builder.ts";
export { columnKey, folderColumns, unreadableColumn } from "./batch/column-names.ts";
export { KeyCensus } from "./batch/key-census.ts";
export type {
  BadRow,
  ColumnRequest,
  InputBatch,
  RawColumn,
  ReadRequest,
  Split,
  SplitReader,
  SplitReport,
  TypedColumn,
} from "./batch/split.ts";
export { contentChunks } from "./source/content.ts";
export { INPUT_RULES, inputOptionsOf } from "./source/input-options.ts";
export type {
  FileAddress,
  FileSource,
  Input,
  InputFile,
  InputOptions,
  InputStream,
  OpenedInput,
  Source,
} from "./source/inputs.ts";
export { isFile, isStream } from "./source/inputs.ts";
export { listInputs } from "./source/list-inputs.ts";
export { tableName } from "./source/table-name.ts";
export { readSplit } from "./table/read-split.ts";
export { emptyColumn, type Sample } from "./table/sample.ts";
export { type Settlement, settleSplits } from "./table/settle.ts";
export { type InputTable, openInput } from "./table/table.ts";
export type { SampleColumn } from "./typing/describe-column.ts";
export { learnStyles } from "./typing/styles.ts";
