import { basename } from 'pathe';
import type { Origin } from '../../base/origin';
import { startOfFile } from '../../base/span';
import type { Chart } from '../chart/load';
import { fixed, methodsOf, string, type Engine } from '../functions/signature';
import { Failure } from '../go/failure';
import { Dict, dictOf, Text, valueAt, type Value } from '../go/value';
import { toYaml } from '../go/yaml';
import type { HelmRequest } from '../request';
import { joinTexts } from '../trace/source';
import { buildCapabilities } from './capabilities';
import { chartObject } from './chart-object';
import { filesObject } from './files-object';

export interface TemplateFile {
  /** As in `# Source:`. */
  readonly name: string;
  readonly text: Text;
  /** The start of the file. */
  readonly origin: Origin;
  /** A helper file, which only defines. */
  readonly isPartial: boolean;
  /** The dot that it starts with. A chart's templates share it, and see each other's changes to it. */
  context(): Dict;
}

/** The templates of a chart and its subcharts, in the order in which Helm loads and runs them. */
export function collectTemplates(
  root: Chart,
  rootValues: Dict,
  request: HelmRequest,
  release: Dict,
  engine: Engine,
): TemplateFile[] {
  const shared = { Release: release, Capabilities: buildCapabilities(request) };
  const templates: TemplateFile[] = [];

  function visit(chart: Chart, values: Dict, prefix: string): Dict {
    const { folder, ownership } = chart;
    const subcharts = new Dict();
    for (const inner of chart.subcharts) {
      subcharts.set(
        new Text(inner.name),
        visit(inner, values.get(inner.name) as Dict, `${prefix}/charts/${inner.name}`),
      );
    }
    const Chart = chartObject(chart, chart === root ? 'root' : 'subchart');
    const context = dictOf(
      { ...shared, Chart, Values: valuesObject(values), Subcharts: subcharts },
      { name: 'common.Values' },
    );
    let files: Dict | undefined;
    context.entries.set('Files', {
      key: new Text('Files'),
      get value() {
        return (files ??= filesObject(chart, engine));
      },
    });
    for (const path of folder.walk('templates')) {
      const [name, file, isPartial] = [`${prefix}/${path}`, folder.absolute(path), basename(path).startsWith('_')];
      if (chart.metadata.isLibrary && !isPartial) continue;
      templates.push({
        name,
        isPartial,
        text: new Text(folder.files.text(file) ?? '', { kind: 'file', file, ownership, isTemplate: true }),
        origin: { ...startOfFile(file), precision: 'unknown', ownership },
        context: () => context.set(new Text('Template'), dictOf({ Name: name, BasePath: `${prefix}/templates` })),
      });
    }
    return context;
  }

  visit(root, rootValues, root.name);
  // Deepest first, so that a parent's definition replaces a subchart's.
  const ranked = templates.map((template) => ({ template, depth: template.name.split('/').length }));
  return ranked
    .sort((a, b) => b.depth - a.depth || (a.template.name < b.template.name ? 1 : -1))
    .map(({ template }) => template);
}

/** `.Values`, which is the same map with a few methods. */
function valuesObject(values: Dict): Dict {
  const at = (path: string, wanted: 'table' | 'other'): Value => {
    const found = valueAt(values, path.split('.'));
    const kind = found instanceof Dict ? 'table' : 'other';
    if (found === undefined || kind !== wanted) throw new Failure('a path names no such value');
    return found;
  };
  const methods = methodsOf({
    AsMap: fixed([], () => values),
    YAML: fixed([], () => joinTexts([toYaml(values, 'plain'), new Text('\n')])),
    Table: fixed([string], (path) => valuesObject(at(path, 'table') as Dict)),
    PathValue: fixed([string], (path) => at(path, 'other')),
  });
  return new Dict(values.entries, { name: 'common.Values', methods });
}
