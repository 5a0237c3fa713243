/** The sizes at which dictionaries split or refuse. Tests lower them, to reach on small inputs what huge ones do. */
export const LIMITS = {
  /** Keys in a dictionary: every id is a u32 other than `MISSING`. */
  keys: 2 ** 32 - 1,
  /** Bytes in a key. */
  keyBytes: 2 ** 24,
  /** A trie is sealed at this many keys, or with the key that brings their bytes to this many. */
  trieKeys: 2 ** 16,
  trieKeyBytes: 2 ** 20,
  /** Up to this size a forest has no WASM memory of its own: instances are slow to make, and runtimes cap their number. */
  smallForestBytes: 2 ** 18,
  /** What such forests may take of the shared memory, together. */
  sharedMemoryBytes: 2 ** 23,
  /** Bytes of tries in one WASM memory. It keeps addresses below 2 GiB and a memory's keys below 2^30. */
  residentBytes: 2 ** 30,
  /** Bytes of keys and their bookkeeping that are sorted at once. More are sorted in runs, which are then merged. */
  sortBytes: 2 ** 28,
  /** Bytes of keys that a merge holds at once. */
  mergeBytes: 2 ** 22,
  /** Bytes of tries in one file of a store. */
  fileBytes: 2 ** 24,
  /** Bytes in the one array of `toBytes`. */
  arrayBytes: 2 ** 32 - 1,
};
