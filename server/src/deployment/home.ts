import { isFetched, isInside, isReadOnly } from '../base/paths';
import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { Declaration } from './deployment';
import { listRemotes, type Rendering } from './rendering';

/** Where to put a finding whose entries the user cannot edit. */
export function homeOf({ source, declaredAt }: Declaration): SourceSpan {
  return source.kind === 'chart' ? source.namedAt : declaredAt;
}

/** The place itself if the user can edit it, or else their line that pins the chart or base which holds it. */
export function findEditablePlace(
  deployment: Declaration,
  renderings: readonly Rendering[],
  at: SourceSpan,
): SourceSpan {
  const remotes = new Set(renderings.flatMap(({ remotes = [] }) => remotes));
  for (let place = at; ;) {
    if (!isReadOnly(place.file)) return place;
    const { file } = place;
    const holder = [...remotes].find(({ path }) => path !== undefined && isInside(path, file));
    if (!holder) return homeOf(deployment);
    // Remote bases can name each other.
    remotes.delete(holder);
    place = holder.at;
  }
}

/** What a downloaded file or an archive declares counts as declared by the line that pins that, in any version. */
export function declareAtEditablePlace(
  parent: Declaration,
  renderings: readonly Rendering[],
  child: Declaration,
): Declaration {
  const { declaredAt, source } = child;
  const editable = (at: SourceSpan): SourceSpan => findEditablePlace(parent, renderings, at);
  const named = source.kind === 'chart' ? { ...source, namedAt: editable(source.namedAt) } : source;
  return { ...child, declaredAt: editable(declaredAt), source: named };
}

/** A problem in an archive of the repository stays there, since it is the user's to replace. */
export function moveOutOfDownloads(
  deployment: Declaration,
  renderings: readonly Rendering[],
  problem: Problem,
): Problem {
  const { file } = problem.at;
  const remotes = listRemotes(deployment, renderings);
  if (!isFetched(file) && !remotes.some(({ path }) => path !== undefined && isInside(path, file))) return problem;
  const at = findEditablePlace(deployment, renderings, problem.at);
  return { ...problem, at, downloadedAt: problem.at, isYamlSyntax: undefined };
}
