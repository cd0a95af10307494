import compareVersions from 'semver/functions/compare-loose.js';

export interface SemanticVersion {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  readonly prerelease: string;
  readonly metadata: string;
}

/** One comparison of a constraint. `given` counts the numbers that it states, so `1.x` has one. */
interface Bound extends SemanticVersion {
  readonly operator: string;
  readonly given: number;
}

const SUFFIXES = String.raw`(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+([\da-z-]+(?:\.[\da-z-]+)*))?`;
const VERSION = new RegExp(String.raw`^v?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?${SUFFIXES}$`, 'i');
const BOUND = new RegExp(
  String.raw`^(!=|>=|=>|<=|=<|~>|[=><~^]?)v?(\d{1,15}|[x*])(?:\.(\d{1,15}|[x*]))?(?:\.(\d{1,15}|[x*]))?${SUFFIXES}$`,
  'i',
);
const LONGEST = 200;

/** As Helm reads a version: `v1.2` is `1.2.0`. */
export function parseVersion(text: string): SemanticVersion | undefined {
  const [, major, minor = 0, patch = 0, prerelease = '', metadata = ''] =
    (text.length < LONGEST && VERSION.exec(text)) || [];
  return major === undefined
    ? undefined
    : { major: Number(major), minor: Number(minor), patch: Number(patch), prerelease, metadata };
}

export function versionText({ major, minor, patch, prerelease, metadata }: SemanticVersion): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
}

export function compare(a: SemanticVersion, b: SemanticVersion): number {
  return a.major - b.major || a.minor - b.minor || a.patch - b.patch || compareVersions(versionText(a), versionText(b));
}

/** Whether a version meets a constraint in Helm's syntax; undefined if the constraint is malformed. */
export function satisfies(version: SemanticVersion, constraint: string): boolean | undefined {
  const alternatives = constraint.split('||').map((alternative) =>
    alternative
      .replace(/\s+/g, ' ')
      .replace(/(?<![^ ,])([^ ,]+) - ([^ ,]+)/g, '>=$1 <=$2')
      .replace(/([=><~^]) /g, '$1')
      .trim()
      .split(/[ ,]+/)
      .map(parseBound),
  );
  if (!alternatives.every((bounds) => bounds.every((bound) => bound !== undefined))) return undefined;
  return alternatives.some((bounds) => {
    const admitsPrerelease = bounds.some((bound) => bound?.prerelease);
    return (admitsPrerelease || !version.prerelease) && bounds.every((bound) => bound && meets(version, bound));
  });
}

function parseBound(text: string): Bound | undefined {
  const match = text.length < LONGEST && BOUND.exec(text);
  if (!match) return undefined;
  const numbers = match.slice(2, 5).map(Number);
  const given = [...numbers, NaN].findIndex(Number.isNaN);
  const [major = 0, minor = 0, patch = 0] = numbers.slice(0, given);
  return { operator: match[1] ?? '', given, major, minor, patch, prerelease: match[5] ?? '', metadata: '' };
}

function meets(version: SemanticVersion, bound: Bound): boolean {
  const { given, major, minor } = bound;
  const order = compare(version, bound);
  /** The order by the first `count` numbers alone. */
  const orderBy = (count: number): number =>
    (count > 0 && version.major - major) ||
    (count > 1 && version.minor - minor) ||
    (count > 2 && version.patch - bound.patch) ||
    0;
  const looseOrder = given === 3 ? order : orderBy(given || 3);
  switch (bound.operator) {
    case '>':
      return looseOrder > 0;
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '<=':
    case '=<':
      return (given === 0 ? orderBy(2) : looseOrder) <= 0;
    case '!=':
      return looseOrder !== 0;
    case '^': {
      // All up to the first part that is not zero must stay.
      const fixedParts = [major, minor, 1].findIndex((part) => part > 0) + 1;
      return order >= 0 && orderBy(Math.min(given || 3, fixedParts)) === 0;
    }
    case '~':
    case '~>':
      return order >= 0 && ((given === 3 && major + minor + bound.patch === 0) || orderBy(Math.min(given, 2)) === 0);
    default:
      return given === 3 ? order === 0 : order >= 0 && orderBy(given) === 0;
  }
}
