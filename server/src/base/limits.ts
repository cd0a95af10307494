const MEGABYTE = 1024 * 1024;

/** docs/limits.md states each of these. */
export const LIMITS = {
  fileBytes: 32 * MEGABYTE,
  nestingLevels: 500,
  /** About 7 MB of ordinary YAML in one document. The library's trees for many more would not fit a heap of 1 GB. */
  documentTokens: 3_000_000,
  /** All documents of one file, or items of a `List`, together, whose trees are kept while it is checked. */
  fileTokens: 15_000_000,
  /** Nodes that aliases may add to one document. */
  aliasNodes: 1_000_000,
  unpackedArchiveBytes: 100 * MEGABYTE,
  /** The actions of one template file, and the words and signs in them. */
  templateTokens: 500_000,
  includeDepth: 1000,
  /** The work of one render of a chart. A step is about one action, call or turn of a loop. */
  renderSteps: 3_000_000,
  /** The output of one render, and any one string that it builds. */
  renderedBytes: 16 * MEGABYTE,
  /** Of one ApplicationSet. */
  generatedApplications: 1000,
} as const;

/** The limits of `fetch`. A chart archive or a single file may have `LIMITS.fileBytes`. */
export const DOWNLOAD_LIMITS = {
  indexBytes: 200 * MEGABYTE,
  /** The charts of an index, and the versions of one chart. */
  indexEntries: 100_000,
  /** A git revision or an artifact, both as it is sent and unpacked. */
  treeBytes: 300 * MEGABYTE,
  treeFiles: 100_000,
  /** A manifest, a token or a page of tags. */
  answerBytes: 4 * MEGABYTE,
  tagPages: 200,
  redirects: 10,
  retries: 3,
  longestRetryWaitSeconds: 30,
  silenceSeconds: 30,
  /** One request, or one run of git. */
  totalSeconds: 600,
} as const;

/** The limits of the results that are kept between runs. */
export const CACHE_LIMITS = {
  bytes: 256 * MEGABYTE,
  files: 500,
  fileBytes: 64 * MEGABYTE,
} as const;

/** The limits of `audit` and `--cluster`. */
export const CLUSTER_LIMITS = {
  firstAnswerSeconds: 10,
  answerSeconds: 60,
  requestsAtOnce: 4,
  firstPageObjects: 500,
  /** Of the kinds whose objects may have a megabyte each. */
  firstPageLargeObjects: 50,
  /** What a later page is sized for. */
  pageBytes: 8 * MEGABYTE,
  pageObjects: 2000,
  /** One of Helm's records, unpacked. */
  recordBytes: 100 * MEGABYTE,
} as const;

export function inMegabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}
