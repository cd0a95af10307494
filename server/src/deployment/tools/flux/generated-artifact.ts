import { join } from 'pathe';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { References } from './references';

/** A folder of a source. */
export interface SourcePath {
  readonly reference: YamlNode | undefined;
  /** The objects that `reference` may mean. */
  readonly sources: readonly Resource[];
  readonly path: string;
}

/** A whole folder that an ArtifactGenerator copies, with both paths ending in a slash. */
interface Copy {
  readonly alias: string;
  readonly from: string;
  readonly to: string;
}

/** Follows a reference in `holder` to its source, through the ArtifactGenerator that makes an ExternalArtifact. */
export async function traceSourcePath(
  references: References,
  holder: Resource,
  reference: YamlNode | undefined,
  path: string,
): Promise<SourcePath> {
  if (stringAt(reference, 'kind') !== 'ExternalArtifact') {
    return { reference, sources: await references.findSources(holder, reference), path };
  }
  const untraced = { reference, sources: [], path };
  const [generator, ...others] = await references.findGenerators(holder, reference);
  if (!generator || others.length > 0) return untraced;
  const spec = fieldOf(generator.root, 'spec');
  const artifact = itemsAt(spec, 'artifacts').find((each) => stringAt(each, 'name') === stringAt(reference, 'name'));
  const origin = findOrigin(itemsAt(artifact, 'copy').map(readCopy), asFolder(path));
  const source = origin && itemsAt(spec, 'sources').find((each) => stringAt(each, 'alias') === origin.alias);
  if (!source) return untraced;
  const sources = await references.findSources(generator, source);
  return { reference: source, sources, path: join(origin.folder, path) };
}

/** The files can be read where they are only if all copies keep their places relative to one another. */
function findOrigin(
  copies: readonly (Copy | undefined)[],
  path: string,
): { alias: string; folder: string } | undefined {
  const own = copies.find((copy) => copy && path.startsWith(copy.to));
  if (!own?.from.endsWith(own.to)) return undefined;
  const folder = own.from.slice(0, own.from.length - own.to.length);
  const keepsLayout = copies.every((copy) => copy?.alias === own.alias && copy.from === folder + copy.to);
  return keepsLayout ? { alias: own.alias, folder: `.${folder}` } : undefined;
}

function readCopy(copy: YamlNode): Copy | undefined {
  const [, alias, from = ''] = /^@([^/]+)((?:\/[^*?[{]*)?)\/\*\*$/.exec(stringAt(copy, 'from') ?? '') ?? [];
  const [, to] = /^@artifact(\/.*)$/.exec(stringAt(copy, 'to') ?? '') ?? [];
  const dropsOnlyDocs = itemsAt(copy, 'exclude').every((pattern) => stringAt(pattern)?.endsWith('.md'));
  const isPlain = dropsOnlyDocs && (stringAt(copy, 'strategy') ?? 'Overwrite') === 'Overwrite';
  return alias && to && isPlain ? { alias, from: asFolder(from), to: asFolder(to) } : undefined;
}

function asFolder(path: string): string {
  return join('/', path, '/');
}
