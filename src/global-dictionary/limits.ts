/** The sizes at which permutations split and merging stops. Tests lower them, to reach on small inputs what huge ones do. */
export const RUN_LIMITS = {
  /** Numbers in a page of a packed list. A look-up reads whole pages. */
  pageNumbers: 2 ** 14,
  /** Numbers in one file of a packed list. */
  fileNumbers: 2 ** 22,
  /** Numbers that a scan of a packed list reads at once. */
  scanNumbers: 2 ** 19,
  /** Numbers of an inverse permutation that are made in one pass over the permutation. */
  windowNumbers: 2 ** 24,
  /** Keys in a merged run. It bounds the time that one merge can add to a commit. */
  mergedKeys: 2 ** 27,
};
