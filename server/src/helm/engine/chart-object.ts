import { itemsAt, pairsAt, scalarAt, type YamlNode } from '../../syntax/yaml/tree';
import type { Chart } from '../chart/load';
import { textAt, type Dependency } from '../chart/metadata';
import { Dict, dictOf, List, STRING_DICT, Text } from '../go/value';

/** `.Chart`. Its values have no source, so that no fix ever renames a chart. */
export function chartObject({ name, metadata: { root, dependencies = [] } }: Chart, place: 'root' | 'subchart'): Dict {
  const annotations = new Dict(new Map(), STRING_DICT);
  for (const pair of pairsAt(root, 'annotations')) annotations.set(new Text(pair.name), new Text(textAt(pair.value)));
  return dictOf({
    ...textFields(root, [
      'AppVersion',
      'Condition',
      'Description',
      'Home',
      'Icon',
      'KubeVersion',
      'Tags',
      'Type',
      'Version',
    ]),
    Name: name,
    APIVersion: textAt(root, 'apiVersion') || 'v1',
    Annotations: annotations,
    Dependencies: new List(dependencies.map(dependencyObject)),
    Deprecated: scalarAt(root, 'deprecated') === true,
    IsRoot: place === 'root',
    Keywords: textsAt(root, 'keywords'),
    Maintainers: new List(
      itemsAt(root, 'maintainers').map((node) =>
        dictOf({ ...textFields(node, ['Name', 'Email']), URL: textAt(node, 'url') }),
      ),
    ),
    Sources: textsAt(root, 'sources'),
  });
}

function dependencyObject({ key, node }: Dependency): Dict {
  const imports = itemsAt(node, 'import-values').map((entry) =>
    entry.kind === 'scalar'
      ? dictOf({ child: `exports.${textAt(entry)}`, parent: '.' })
      : dictOf({ child: textAt(entry, 'child'), parent: textAt(entry, 'parent') }),
  );
  return dictOf({
    ...textFields(node, ['Alias', 'Condition', 'Repository', 'Version']),
    Name: key,
    Enabled: true,
    Tags: textsAt(node, 'tags'),
    ImportValues: new List(imports),
  });
}

/** Helm turns all white space in these into spaces. */
function textFields(node: YamlNode, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => [name, textAt(node, name.charAt(0).toLowerCase() + name.slice(1)).replace(/\s/g, ' ')]),
  );
}

function textsAt(node: YamlNode, name: string): List {
  return new List(itemsAt(node, name).map((item) => new Text(textAt(item))));
}
