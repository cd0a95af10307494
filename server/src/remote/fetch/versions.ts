import { quoted } from '../../base/quote';
import { compare, parseVersion, satisfies } from '../../helm/go/version';
import { isExactVersion } from '../source';
import { FetchFailure } from './failure';

/** As Helm chooses: the very text if it is there, or else the highest in the range; of equals, the first. */
export function chooseVersion(versions: readonly string[], wanted: string): string | undefined {
  if (wanted && versions.includes(wanted)) return wanted;
  const fitting = versions.flatMap((text) => {
    const version = parseVersion(text);
    return version && satisfies(version, wanted.trim() || '*') ? { text, version } : [];
  });
  return fitting.sort((a, b) => compare(b.version, a.version))[0]?.text;
}

/** Among tags, only one with three numbers is a version: `2` and `20240101` are not. */
export function chooseTag(tags: readonly string[], range: string): string | undefined {
  return chooseVersion(tags.filter(isExactVersion), range);
}

/** `holder` names what was searched, such as "The index". */
export function noSuchVersion(holder: string, versions: readonly string[], wanted: string): FetchFailure {
  const latest = chooseTag(versions, '') ?? chooseTag(versions, '>=0.0.0-0');
  const advice = latest ? `The latest is ${quoted(latest)}.` : 'Check the URL and the name.';
  return new FetchFailure(`${holder} has no version that matches ${quoted(wanted || '*')}. ${advice}`);
}
