// The ends of an Arrow file (File.fbs in Arrow's specification). Flechette writes them only for a table held whole.

const MAGIC = [..."ARROW1"].map((letter) => letter.charCodeAt(0));
export const FILE_HEAD = Uint8Array.of(...MAGIC, 0, 0);

/** Where a batch's message lies in the file. */
export interface ArrowBlock {
  offset: number;
  /** Of its prefix and metadata. */
  headLength: number;
  length: number;
}

const METADATA_V5 = 4;
const BLOCK_BYTES = 24;
/** The footer is a FlatBuffer: the root's offset, a vtable, the table's fields, then what those point to. */
const AT = { vtable: 4, table: 16, schema: 20, batches: 24, version: 28, blockCount: 36, blocks: 40 };
const TABLE_BYTES = 16;
/** The place in a Message's vtable of its third field, the header. */
const HEADER_SLOT = 8;

/** Where the Schema table is within the schema's message. */
function schemaOffset(message: Uint8Array): number {
  const view = new DataView(message.buffer, message.byteOffset);
  const root = view.getUint32(0, true);
  const header = root + view.getUint16(root - view.getInt32(root, true) + HEADER_SLOT, true);
  return header + view.getUint32(header, true);
}

/** The footer, its length and the magic bytes. A FlatBuffer's offsets are relative, so the schema is copied as it is. */
export function fileTail(schemaMessage: Uint8Array, blocks: ArrowBlock[]): Uint8Array {
  const messageAt = AT.blocks + blocks.length * BLOCK_BYTES;
  const footerLength = messageAt + schemaMessage.length;
  const bytes = new Uint8Array(footerLength + 4 + MAGIC.length);
  const view = new DataView(bytes.buffer);
  const point = (from: number, to: number): void => view.setUint32(from, to - from, true);

  point(0, AT.table);
  // Its own size and the table's, then the places of version, schema, dictionaries (none) and recordBatches.
  const vtable = [12, TABLE_BYTES, AT.version - AT.table, AT.schema - AT.table, 0, AT.batches - AT.table];
  for (const [i, entry] of vtable.entries()) view.setUint16(AT.vtable + 2 * i, entry, true);
  view.setInt32(AT.table, AT.table - AT.vtable, true);
  view.setInt16(AT.version, METADATA_V5, true);
  point(AT.schema, messageAt + schemaOffset(schemaMessage));
  point(AT.batches, AT.blockCount);
  view.setUint32(AT.blockCount, blocks.length, true);
  for (const [i, { offset, headLength, length }] of blocks.entries()) {
    const at = AT.blocks + i * BLOCK_BYTES;
    view.setBigInt64(at, BigInt(offset), true);
    view.setInt32(at + 8, headLength, true);
    view.setBigInt64(at + 16, BigInt(length - headLength), true);
  }
  bytes.set(schemaMessage, messageAt);
  view.setInt32(footerLength, footerLength, true);
  bytes.set(MAGIC, footerLength + 4);
  return bytes;
}
