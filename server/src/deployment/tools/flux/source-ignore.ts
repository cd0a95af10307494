import ignore from 'ignore';
import { dirname, join, relative } from 'pathe';
import { foldersUpFrom, isInside } from '../../../base/paths';
import type { Resource } from '../../../kube/resource';
import { stringAt } from '../../../syntax/yaml/tree';
import { textOf, type Context } from '../../context';

/** Whether Flux leaves a file out of a source: by the `.sourceignore` files above it, and then by `spec.ignore`. */
export function readSourceIgnore(
  context: Context,
  base: string,
  sources: readonly Resource[],
): (file: string) => boolean {
  const matchers = new Map<string, ignore.Ignore>();
  const overrides = sources.map(({ root }) => stringAt(root, 'spec', 'ignore') ?? '');
  const matcherFor = (folder: string): ignore.Ignore => {
    const above = foldersUpFrom(folder).filter((each) => isInside(base, each));
    const patterns = above
      .reverse()
      .map((each) => fromBase(relative(base, each), textOf(context, join(each, '.sourceignore'))));
    return ignore({ ignorecase: false }).add([...patterns, ...overrides].join('\n'));
  };
  return (file) => {
    const matcher = matchers.get(dirname(file)) ?? matcherFor(dirname(file));
    matchers.set(dirname(file), matcher);
    return matcher.ignores(relative(base, file));
  };
}

/** The patterns of a subfolder's file, as they would be written at the root. */
function fromBase(folder: string, text: string): string {
  if (folder === '') return text;
  return text.replace(/^(!?)([^#\s].*)/gm, (_, not: string, pattern: string) =>
    /\/./.test(pattern.trim()) ? `${not}/${folder}/${pattern.replace(/^\//, '')}` : `${not}/${folder}/**/${pattern}`,
  );
}
