const MEGABYTE = 1024 * 1024;

/** docs/limits.md states each of these. */
export const LIMITS = {
  fileBytes: 32 * MEGABYTE,
  nestingLevels: 500,
  /** Nodes that aliases may add to one document. */
  aliasNodes: 1_000_000,
  unpackedArchiveBytes: 100 * MEGABYTE,
  includeDepth: 1000,
} as const;

export function inMegabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}
