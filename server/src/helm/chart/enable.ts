import { fieldOf, itemsAt, type YamlNode } from '../../syntax/yaml/tree';
import { Bool, Dict, Text, valueAt, type Value } from '../go/value';
import { coalesce, fillIn } from '../values/coalesce';
import { chartsIn, type Chart } from './load';
import { textAt, type Dependency } from './metadata';

/** Drops the subcharts that `condition` and `tags` turn off, and adds `import-values` to each chart's defaults. */
export function resolveDependencies(chart: Chart, userValues: Dict): Chart {
  if (!chart.metadata.dependencies) return chart;
  const values = coalesce(chart, userValues, 'drop');
  return withImports(withoutDisabled(chart, values, values.get('tags')));
}

/** The folders of the subcharts of `loaded`, at any depth, that `resolved` no longer has. */
export function listDisabledFolders(loaded: Chart, resolved: Chart): string[] {
  const listFolders = (chart: Chart): Set<string> => new Set(chartsIn(chart).map(({ folder }) => folder.path));
  const enabled = listFolders(resolved);
  return [...listFolders(loaded)].filter((folder) => !enabled.has(folder));
}

function withoutDisabled(chart: Chart, values: Value, tags: Value): Chart {
  const { metadata } = chart;
  if (!metadata.dependencies) return chart;
  const disabled = metadata.dependencies
    .filter((dependency) => !isEnabled(dependency, values, tags))
    .map(({ key }) => key);
  const subcharts = chart.subcharts
    .filter(({ name }) => !disabled.includes(name))
    .map((inner) => {
      const own = inner.defaults.get('tags');
      const innerTags = tags instanceof Dict && own instanceof Dict ? fillIn(tags, own, 'drop') : (tags ?? own);
      return withoutDisabled(inner, valueAt(values, [inner.name]), innerTags);
    });
  const dependencies = metadata.dependencies.filter(({ key }) => !disabled.includes(key));
  return { ...chart, subcharts, metadata: { ...metadata, dependencies } };
}

/** The first condition that leads to a boolean decides. Failing that, one true tag outweighs all false ones. */
function isEnabled({ node }: Dependency, values: Value, tags: Value): boolean {
  const conditions = textAt(node, 'condition')
    .trim()
    .split(',')
    .map((path) => valueAt(values, path.split('.')));
  const decisive = conditions.find((value) => value instanceof Bool);
  const states = itemsAt(node, 'tags')
    .map((tag) => valueAt(tags, [textAt(tag)]))
    .filter((state) => state instanceof Bool);
  return decisive?.value ?? (states.length === 0 || states.some((state) => state.value));
}

/** Adds `import-values` to the defaults of each chart. */
export function withImports(original: Chart): Chart {
  const chart = { ...original, subcharts: original.subcharts.map(withImports) };
  if (!chart.metadata.dependencies?.length) return chart;
  const own = coalesce(chart, new Dict(), 'keep');
  const imports = chart.metadata.dependencies.flatMap(({ key, node }) =>
    itemsAt(node, 'import-values').map((entry) => imported(own.get(key), entry)),
  );
  return { ...chart, defaults: imports.reduce((defaults, values) => fillIn(defaults, values, 'keep'), own) };
}

function imported(subchartValues: Value, entry: YamlNode): Dict {
  const [child, parent] = fieldOf(entry, 'child')
    ? [textAt(entry, 'child'), textAt(entry, 'parent')]
    : [`exports.${textAt(entry)}`, '.'];
  const table = valueAt(subchartValues, child.split('.'));
  if (!(table instanceof Dict)) return new Dict();
  return (parent === '.' ? [] : parent.split('.')).reduceRight(
    (inner, name) => new Dict().set(new Text(name), inner),
    table,
  );
}
