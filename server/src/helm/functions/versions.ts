import { Failure } from '../go/failure';
import { Dict, int, int64, Struct, type Text, type Value } from '../go/value';
import { compare, parseVersion, satisfies, versionText, type SemanticVersion } from '../go/version';
import { computedFrom } from '../trace/source';
import { fixed, methodsOf, string, text, wrongType, type FunctionTable, type TemplateFunction } from './signature';

export const versionFunctions: FunctionTable = {
  semver: fixed([text], (original) => versionObject(readVersion(original.value), original)),
  semverCompare: fixed([string, string], (constraint, version) => {
    const isMet = satisfies(readVersion(version), constraint);
    if (isMet === undefined) throw new Failure('a version constraint is not valid');
    return isMet;
  }),
};

function readVersion(spelled: string): SemanticVersion {
  const version = parseVersion(spelled);
  if (!version) throw new Failure('a text is not a semantic version');
  return version;
}

function versionObject(own: SemanticVersion, original: Text): Struct {
  const { major, minor, patch } = own;
  const order = (other: Value): number => {
    if (!(other instanceof Struct)) throw wrongType('a version', other);
    return Math.sign(compare(own, readVersion(other.text ?? '')));
  };
  const next = (numbers: Partial<SemanticVersion>): Struct => {
    const version = { ...own, ...numbers, prerelease: '', metadata: '' };
    return versionObject(version, computedFrom(original, versionText(version)));
  };
  const part = (value: string): TemplateFunction => fixed([], () => computedFrom(original, value));
  const methods = methodsOf({
    Major: fixed([], () => int64(major)),
    Minor: fixed([], () => int64(minor)),
    Patch: fixed([], () => int64(patch)),
    Prerelease: part(own.prerelease),
    Metadata: part(own.metadata),
    Original: fixed([], () => original),
    String: part(versionText(own)),
    MarshalText: part(versionText(own)),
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
