import { dirname, resolve } from 'pathe';
import type { SourceSpan } from '../../../base/span';
import { fileDocuments } from '../../../helm/embedded';
import { Ownership } from '../../../base/origin';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { textOf, type Context } from '../../context';
import { readBlocks, type Token } from './hcl';

export const RESOURCE_TYPE = 'helm_release';

const FIELDS = ['name', 'namespace', 'chart', 'repository', 'version'] as const;
const SETTERS = ['set', 'set_list', 'set_sensitive', 'set_wo', 'dynamic'];

/** What a resource says in literal text. A field that it computes is `null`. A chart's path is absolute. */
export interface HelmRelease extends Partial<Record<(typeof FIELDS)[number], string | null>> {
  readonly label: string;
  readonly at: SourceSpan;
  /** Those that it reads as they are, with `file()`. */
  readonly valuesFiles: readonly string[];
  readonly hasOtherValues: boolean;
}

/** A resource with its expressions as text, in Terraform's own syntax. */
interface WrittenResource extends Pick<HelmRelease, 'label' | 'at'> {
  readonly attributes: ReadonlyMap<string, string>;
  readonly values: readonly string[];
}

export function readHelmReleases(context: Context, file: string): HelmRelease[] {
  const folder = dirname(file);
  const written = file.endsWith('.json') ? readJsonSyntax(context, file) : readNativeSyntax(context, file);
  return written.map(({ label, at, attributes, values }) => {
    const fields: Partial<HelmRelease> = Object.fromEntries(
      FIELDS.filter((name) => attributes.has(name)).map((name) => [name, readLiteral(attributes.get(name))]),
    );
    const valuesFiles = values.flatMap((expression) => {
      const path = readLiteral(/^(?:"\$\{)?file\((".*?")\)(?:\}")?$/.exec(expression)?.[1]);
      return path === null ? [] : resolve(folder, path);
    });
    const hasOtherValues = valuesFiles.length < values.length || SETTERS.some((name) => attributes.has(name));
    return { ...fields, ...locateLocalChart(context, folder, fields), label, at, valuesFiles, hasOtherValues };
  });
}

/** A `repository` that is not a URL is a folder of charts, or a name that the user's Helm knows. */
function locateLocalChart({ files }: Context, folder: string, fields: Partial<HelmRelease>): Partial<HelmRelease> {
  const { chart, repository } = fields;
  if (!chart || repository === null || `${repository}${chart}`.includes('://')) return {};
  const path = resolve(folder, repository ?? '.', chart);
  const isLocal = /^\.\.?(\/|$)/.test(repository ?? chart) || files.kind(path) !== undefined;
  return isLocal ? { chart: path, repository: undefined } : { repository: repository && null };
}

/** The text of a string that has nothing to fill in but the module's own folder. */
function readLiteral(expression = ''): string | null {
  return /^"([^"\\{]+)"$/.exec(expression.replace(/^"\$\{path\.module\}/, '".'))?.[1] ?? null;
}

function readNativeSyntax(context: Context, file: string): WrittenResource[] {
  const print = (tokens: readonly Token[]): string => tokens.map(({ text }) => text).join('');
  return readBlocks(textOf(context, file)).flatMap(({ header: [type, resource, label = ''], at, attributes }) => {
    if (type !== 'resource' || resource !== RESOURCE_TYPE) return [];
    const tokens = attributes.get('values') ?? [];
    // A comma within a call cuts it into pieces, none of which is a whole `file()`.
    const items = tokens[0]?.text === '[' ? print(tokens.slice(1, -1)).split(',') : [print(tokens)];
    return {
      label,
      at: { file, ...at },
      attributes: new Map([...attributes].map(([name, expression]) => [name, print(expression)])),
      values: items.filter(Boolean),
    };
  });
}

function readJsonSyntax(context: Context, file: string): WrittenResource[] {
  const print = (node: YamlNode): string => `"${stringAt(node) ?? ''}"`;
  // Each level may also be a list of such mappings.
  const each = (node: YamlNode | undefined): readonly (YamlNode | undefined)[] =>
    node?.kind === 'sequence' ? node.items : [node];
  return fileDocuments(context, file, Ownership.user).flatMap((source) =>
    each(fieldOf(source.document.root, 'resource'))
      .flatMap((types) => each(fieldOf(types, RESOURCE_TYPE)))
      .flatMap((labels) => pairsAt(labels))
      .map(({ name: label, key, value }) => ({
        label,
        at: source.originOf(key),
        attributes: new Map(pairsAt(each(value)[0]).map((pair) => [pair.name, print(pair.value)])),
        values: itemsAt(each(value)[0], 'values').map(print),
      })),
  );
}
