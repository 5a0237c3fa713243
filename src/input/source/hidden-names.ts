/** Whether a file or folder is no data: Spark leaves `_SUCCESS` and `.crc` files, and macOS adds `__MACOSX` to archives. */
export const isHiddenName = (name: string): boolean =>
  name.startsWith(".") || (name.startsWith("_") && !name.includes("="));
