import { basename, dirname } from 'pathe';
import { readableText } from '../../../base/files';
import { chartOwning } from '../../../helm/chart/layout';
import { maskActions } from '../../../syntax/template/mask';
import type { DocumentCache } from '../../../syntax/yaml/documents';
import { fieldOf, itemsAt, pairsAt, writtenChildren, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { RELEASE_FIELDS, STATE_FIELDS } from './fields';

/** A helmfile under another name holds one of these. */
export const HELMFILE_MARKERS = ['releases:', 'helmfiles:'];

export function hasHelmfileExtension(file: string): boolean {
  return /\.ya?ml(\.gotmpl)?$/.test(file);
}

/** Whether helmfile finds it with no `-f`. */
export function hasDefaultName(file: string): boolean {
  return /^helmfile\.ya?ml(\.gotmpl)?$/.test(basename(file));
}

/** Some of these turn out to be the bases or the values of another. */
export function listPossibleHelmfiles(context: Context): string[] {
  const { inventory, files, documents } = context;
  return inventory.listFiles(context).filter((file) => {
    if (!hasHelmfileExtension(file) && !file.endsWith('.gotmpl')) return false;
    const isInFolder = basename(dirname(file)) === 'helmfile.d' && hasHelmfileExtension(file);
    const isMarked = HELMFILE_MARKERS.some((marker) => inventory.hasMarker(context, file, marker));
    if ((!hasDefaultName(file) && !isInFolder && !isMarked) || chartOwning(files, file) !== undefined) return false;
    if (/\/\.(github|gitlab|circleci)\/(workflows|actions)\//.test(file)) return false;
    const text = readableText(files, file);
    if (text === undefined) return hasDefaultName(file);
    if (/^(apiVersion|kind):/m.test(text)) return false;
    if (hasDefaultName(file)) return true;
    const isNamed = isInFolder || /^helmfile[-_.]/.test(basename(file));
    if (isNamed && /^(releases|helmfiles|bases):/m.test(text)) return true;
    return !/^helmwave/.test(basename(file)) && declaresReleases(listMaskedRoots(documents, text));
  });
}

/** Other files have `releases` too, but helmfile's have charts, and it allows no field but its own. */
function declaresReleases(roots: readonly YamlNode[]): boolean {
  const releases = roots.flatMap((root) => itemsAt(root, 'releases'));
  const isRelease = (node: YamlNode): boolean =>
    (fieldOf(node, 'chart')?.kind === 'scalar' || fieldOf(node, 'inherit') !== undefined) &&
    pairsAt(node).every(({ name }) => RELEASE_FIELDS.has(name));
  const nests = roots.some((root) => itemsAt(root, 'helmfiles').length > 0);
  return (
    roots.every((root) => pairsAt(root).every(({ name }) => STATE_FIELDS.has(name))) &&
    (nests || releases.some(isRelease))
  );
}

function listMaskedRoots(documents: DocumentCache, text: string): YamlNode[] {
  return documents.parseStream(maskActions(text)).flatMap(({ document }) => document.root ?? []);
}

/** Those that can be seen without rendering. A name that an action prints is masked as `xxxx`. */
export function listWrittenEnvironments(documents: DocumentCache, text: string): string[] {
  const roots = /^environments:/m.test(text) ? listMaskedRoots(documents, text) : [];
  return roots
    .flatMap((root) => pairsAt(root, 'environments'))
    .flatMap(({ name }) => (name.includes('xxxx') || !text.includes(name) ? [] : name));
}

/** What a chart's `tpl` or an alert rule would not hold. */
const ONLY_FOR_HELMFILE = /\{\{[^}]*(\.Environment\.|\.StateValues\b|(?<![\w.$"])(env|requiredEnv|readFile|exec) +")/;
const ESCAPED_ACTION = /\{\{-? *[`"][^`"]*\{\{/;
/** Release fields that helmfile 1 passes on as they are. */
const PASSED_ON = /^(values|set|setString|jsonPatches|strategicMergePatches|transformers)$/;

/**
 * Whether a file named `.yaml` is a template, as all were before helmfile 1.0. A plain one has actions too, but only in
 * strings: those of a release, which are rendered later, and those that are meant for a chart or a hook.
 */
export function isTemplate(documents: DocumentCache, text: string): boolean {
  if (!/^(?![ \t]*#).*\{\{/m.test(text)) return false;
  const holds = (node: YamlNode, pattern: RegExp): boolean =>
    node.kind === 'scalar'
      ? pattern.test(String(node.value))
      : writtenChildren(node).some((child) => holds(child, pattern));
  const isTemplatedField = (name: string, value: YamlNode): boolean => {
    if (!PASSED_ON.test(name)) return holds(value, ESCAPED_ACTION);
    return itemsAt(value).some((item) => holds(item, item.kind === 'scalar' ? ESCAPED_ACTION : ONLY_FOR_HELMFILE));
  };
  const isTemplatedRelease = (release: YamlNode): boolean =>
    pairsAt(release).some(({ name, value }) => isTemplatedField(name, value));
  return documents.parseStream(text).some(({ document: { root, faults, text: own } }) => {
    if (faults.length > 0) return own.includes('{{') && !isPlainSlip(documents, own);
    return pairsAt(root).some(({ name, value }) => {
      if (name === 'releases') return itemsAt(value).some(isTemplatedRelease);
      if (name === 'templates') return pairsAt(value).some((pair) => isTemplatedRelease(pair.value));
      if (name === 'hooks') return holds(value, ESCAPED_ACTION);
      return holds(value, name === 'values' ? ONLY_FOR_HELMFILE : /\{\{/);
    });
  });
}

/** Whether a syntax error is none of the actions' doing: it stays without them, and they all stand in quotes. */
function isPlainSlip(documents: DocumentCache, text: string): boolean {
  const isQuoted = !/^[^"'\n]*\{\{/m.test(text) && !ESCAPED_ACTION.test(text);
  return isQuoted && documents.parse(maskActions(text)).faults.length > 0;
}
