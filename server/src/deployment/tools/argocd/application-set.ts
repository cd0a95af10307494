import type { Problem } from '../../../base/problem';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairOf, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { globForPlaceholders } from '../synced-folder';
import { unavailable, type DeclaredSource } from './declared-source';

/** A source of an ApplicationSet's template, as far as it can be read without running the generators. */
export function readTemplateSource(set: Resource, source: YamlNode, read: () => DeclaredSource): DeclaredSource {
  const used = ['repoURL', 'path', 'chart', 'helm', 'directory'].flatMap((name) => pairOf(source, name) ?? []);
  const filledIn = used.find(({ value }) => hasPlaceholder(value));
  if (filledIn) return { ...unavailable(notGenerated(set, filledIn.key)), possibleInputs: listPossibleInputs(source) };
  const [literal, spec] = [read(), fieldOf(set.root, 'spec')];
  const templatePatch = pairOf(spec, 'templatePatch');
  // Even a literal source is deployed under names that only the generators know.
  const gap: Problem = templatePatch
    ? notGenerated(set, templatePatch.key)
    : { ...notGenerated(set, pairOf(spec, 'generators')?.key ?? source), kind: 'assumed' };
  return { ...literal, problems: [...literal.problems, gap] };
}

/** Whether the generated Applications may have other sync options than the template's `options`. */
export function mayChangeOptions({ root }: Resource, options: YamlNode | undefined): boolean {
  const spec = fieldOf(root, 'spec');
  return (
    pairOf(spec, 'templatePatch') !== undefined ||
    hasOwnTemplate(fieldOf(spec, 'generators')) ||
    hasPlaceholder(options)
  );
}

function notGenerated({ source }: Resource, node: YamlNode): Problem {
  const reason =
    "This ApplicationSet's generators were not run. Pipe `argocd appset generate -o yaml` to `mergelint check -`.";
  return { at: source.originOf(node), kind: 'out-of-reach', need: 'generator', reason };
}

/** Its values files, and what its patches may reach. The rest is the same as for a folder that nothing declares. */
function listPossibleInputs(source: YamlNode): string[] | undefined {
  const path = stringAt(source, 'path') ?? '.';
  const valueFiles = itemsAt(source, 'helm', 'valueFiles').flatMap((item) => stringAt(item) ?? []);
  const paths = [
    ...valueFiles.map((file) => (/^[$/]/.test(file) ? file.replace(/^\$[\w-]+/, '') : `${path}/${file}`)),
    ...(['patches', 'components'].some((name) => fieldOf(source, 'kustomize', name)) ? [path] : []),
  ];
  return paths.length > 0 ? paths.map(globForPlaceholders) : undefined;
}

/** A generator's own template overrides parts of the set's. */
function hasOwnTemplate(node: YamlNode | undefined): boolean {
  return (
    itemsAt(node).some(hasOwnTemplate) ||
    pairsAt(node).some(({ name, value }) =>
      name === 'template' ? pairsAt(value, 'spec').length > 0 : hasOwnTemplate(value),
    )
  );
}

function hasPlaceholder(node: YamlNode | undefined): boolean {
  if (node?.kind === 'scalar') return String(node.value).includes('{{');
  return [...itemsAt(node), ...pairsAt(node).flatMap(({ key, value }) => [key, value])].some(hasPlaceholder);
}
