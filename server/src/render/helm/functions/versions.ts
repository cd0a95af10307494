import { Failure } from '../go/failure';
import { Dict, int, int64, Struct, type Value } from '../go/value';
import { compare, parseVersion, satisfies, versionText, type Version } from '../go/version';
import { fixed, methodsOf, string, wrongType, type FunctionTable } from './signature';

export const versionFunctions: FunctionTable = {
  semver: fixed([string], (original) => versionObject(readVersion(original), original)),
  semverCompare: fixed([string, string], (constraint, version) => {
    const isMet = satisfies(readVersion(version), constraint);
    if (isMet === undefined) throw new Failure('a version constraint is not valid');
    return isMet;
  }),
};

function readVersion(text: string): Version {
  const version = parseVersion(text);
  if (!version) throw new Failure('a text is not a semantic version');
  return version;
}

function versionObject(own: Version, original = versionText(own)): Struct {
  const { major, minor, patch } = own;
  const order = (other: Value): number => {
    if (!(other instanceof Struct)) throw wrongType('a version', other);
    return Math.sign(compare(own, readVersion(other.text ?? '')));
  };
  const next = (numbers: Partial<Version>): Struct =>
    versionObject({ ...own, ...numbers, prerelease: '', metadata: '' });
  const methods = methodsOf({
    Major: fixed([], () => int64(major)),
    Minor: fixed([], () => int64(minor)),
    Patch: fixed([], () => int64(patch)),
    Prerelease: fixed([], () => own.prerelease),
    Metadata: fixed([], () => own.metadata),
    Original: fixed([], () => original),
    String: fixed([], () => versionText(own)),
    MarshalText: fixed([], () => versionText(own)),
    Compare: fixed([order], int),
    Equal: fixed([order], (sign) => sign === 0),
    LessThan: fixed([order], (sign) => sign < 0),
    LessThanEqual: fixed([order], (sign) => sign <= 0),
    GreaterThan: fixed([order], (sign) => sign > 0),
    GreaterThanEqual: fixed([order], (sign) => sign >= 0),
    IncMajor: fixed([], () => next({ major: major + 1, minor: 0, patch: 0 })),
    IncMinor: fixed([], () => next({ minor: minor + 1, patch: 0 })),
    IncPatch: fixed([], () => next({ patch: own.prerelease ? patch : patch + 1 })),
  });
  return new Struct({ name: '*semver.Version', methods }, new Dict(), versionText(own));
}
