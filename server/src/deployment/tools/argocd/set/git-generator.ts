import { basename, dirname, join, relative } from 'pathe';
import { filesBelow, resolvesInside } from '../../../../base/files';
import { Ownership } from '../../../../base/origin';
import { isInside } from '../../../../base/paths';
import type { SourceSpan } from '../../../../base/span';
import { holdsUnknown } from '../../../../base/unknown';
import { spend } from '../../../../helm/go/budget';
import { globMatcher } from '../../../../helm/go/regexp';
import { Dict, dictOf, List, stringList, Text } from '../../../../helm/go/value';
import type { Context } from '../../../context';
import { listSyncedFiles } from '../../synced-folder';
import { expandGlob, isGlob } from '../../glob';
import { crossingMatcher } from '../glob';
import { locateRepository } from '../repository';
import { itemsIn, textIn } from '../../value-fields';
import { normalizeName } from './functions';
import { OpenDict, STAND_IN, type Element, type Generated } from './parameters';
import type { Templates } from './templates';

interface Patterns {
  readonly included: readonly string[];
  readonly excluded: readonly string[];
}

/** An element for each folder that matches, or for each object in the files that do. */
export function generateFromGit(context: Context, templates: Templates, git: Dict, at: SourceSpan): Generated {
  const isOfFolders = itemsIn(git, 'directories').length > 0;
  const field = isOfFolders ? 'directories' : 'files';
  const patterns = readPatterns(git, field);
  if (patterns.included.length + patterns.excluded.length === 0) {
    throw templates.refuse(git, 'this generator has no `directories` and no `files`');
  }
  const [url, revision] = [textIn(git, 'repoURL'), textIn(git, 'revision')];
  const sample = fixedFolderOf(patterns.included[0] ?? '');
  const { bases, problems: gaps, remotes } = locateRepository(context, { url, revision, at, sample });
  const unknown = { elements: [{ parameters: new OpenDict('git'), gaps, files: [] }], remotes };
  const hasStandIn = itemsIn(git, field).some((item) => holdsUnknown(textIn(item, 'path')));
  // With no folder to start from, a wildcard in the place of a stand-in would match what has nothing to do with the set.
  if (bases.length === 0 || (hasStandIn && patterns.included.some((each) => fixedFolderOf(each) === '.')))
    return unknown;
  const base = bases.find((each) => context.files.kind(join(each, sample))) ?? bases[0]!;
  const withPath = (parameters: Dict, folder: string, file?: string): Dict => {
    const added = describePath(templates, textIn(git, 'pathParamPrefix'), folder, file);
    return new Dict(new Map([...parameters.entries, ...added.entries]));
  };
  const elements = isOfFolders
    ? findFolders(context, base, patterns).map((path) => ({ parameters: withPath(new Dict(), path), gaps, files: [] }))
    : findFiles(context, base, patterns).flatMap((path): Element[] =>
        readObjects(context, templates, join(base, path)).map((object) => ({
          parameters: withPath(object, dirname(path), basename(path)),
          gaps,
          files: [join(base, path)],
        })),
      );
  return hasStandIn && elements.length === 0 ? unknown : { elements, remotes };
}

/** Where a matrix has put the name of a cluster or the like into a pattern, any name may be meant. */
function readPatterns(git: Dict, field: string): Patterns {
  const paths = (isExcluded: boolean): string[] =>
    itemsIn(git, field)
      .filter((item) => (textIn(item, 'exclude') === 'true') === isExcluded)
      // Braces mean nothing here.
      .map((item) => (isExcluded ? textIn(item, 'path') : textIn(item, 'path').replace(STAND_IN, '*')))
      .map((path) => path.replace(/\*+/g, '*').replaceAll('{', '\\{'));
  return { included: paths(false), excluded: paths(true) };
}

/** The folders before a pattern's first wildcard, or its last part. */
function fixedFolderOf(pattern: string): string {
  const parts = pattern.split('/').slice(0, -1);
  const first = parts.findIndex((part) => isGlob(part) || part.includes('\\'));
  return join('.', ...(first < 0 ? parts : parts.slice(0, first)));
}

/** Here `*` stays within one folder, and hidden folders and links are passed over. */
function findFolders(context: Context, base: string, { included, excluded }: Patterns): string[] {
  const { files } = context;
  const exclusions = excluded.map(globMatcher);
  const matched = [...new Set(included.flatMap((pattern) => expandGlob(files, base, pattern.split('/'))))].filter(
    (folder) => {
      const path = relative(base, folder);
      const isPlain = files.kind(folder) === 'folder' && files.realPath(folder) === join(files.realPath(base), path);
      return isPlain && !/(^|\/)\./.test(path) && !exclusions.some((matches) => matches(path));
    },
  );
  const known = listSyncedFiles(context, base);
  spend((matched.length * known.length) / 1000);
  // git has no folder that is empty, or whose manifests it ignores.
  const isInGit = (folder: string): boolean => {
    if (known.some((file) => isInside(folder, file))) return true;
    const others = filesBelow(files, folder, 3);
    return others.length > 0 && !others.some((file) => /\.(ya?ml|json)$/.test(file));
  };
  return matched
    .filter(isInGit)
    .map((folder) => relative(base, folder))
    .sort();
}

/** Here `*` crosses folders, and a folder stands for all that it holds, as in `git ls-files`. */
function findFiles(context: Context, base: string, { included, excluded }: Patterns): string[] {
  const { files } = context;
  const list = (pattern: string): string[] => {
    const folder = join(base, fixedFolderOf(pattern));
    if (!resolvesInside(files, base, folder)) return [];
    const isOtherKind = /\.\w+$/.test(pattern) && !/\.(ya?ml|json)$/.test(pattern);
    const candidates = isOtherKind ? filesBelow(files, folder) : listSyncedFiles(context, folder);
    spend(candidates.length / 4);
    const whole = join('.', pattern).replace(/\/$/, '');
    const matches = crossingMatcher(whole);
    return candidates.map((file) => relative(base, file)).filter((path) => matches(path) || isInside(whole, path));
  };
  const left = new Set(excluded.flatMap(list));
  return [...new Set(included.flatMap(list))]
    .filter((path) => !left.has(path) && resolvesInside(files, base, join(base, path)))
    .sort();
}

function readObjects({ files }: Context, templates: Templates, file: string): Dict[] {
  const text = new Text(files.text(file) ?? '', { kind: 'file', file, ownership: Ownership.user, isTemplate: false });
  const content = templates.parse(text) ?? new Dict();
  const objects = content instanceof List ? content.items : [content];
  if (objects.every((object) => object instanceof Dict)) return [...objects];
  throw templates.refuse(text, 'a git generator matches this file, and it is not a mapping or a list of mappings');
}

function describePath({ isGo }: Templates, prefix: string, folder: string, file: string | undefined): Dict {
  const segments = folder.split('/');
  const names = {
    basename: basename(folder),
    basenameNormalized: normalizeName(basename(folder)),
    ...(file === undefined ? {} : { filename: file, filenameNormalized: normalizeName(file) }),
  };
  if (isGo) {
    const path = dictOf({ path: dictOf({ ...names, path: folder, segments: stringList(segments) }) });
    return prefix ? dictOf({ [prefix]: path }) : path;
  }
  const name = prefix ? `${prefix}.path` : 'path';
  return dictOf({
    [name]: folder,
    ...Object.fromEntries(Object.entries(names).map(([field, value]) => [`${name}.${field}`, value])),
    ...Object.fromEntries(segments.map((segment, index) => [`${name}[${index}]`, segment])),
  });
}
