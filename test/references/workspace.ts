import { resourcesIn } from '../../server/src/kube/resource';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { HelmCache, renderChart } from '../../server/src/helm/render';
import { readManifest } from '../../server/src/kube/manifest';
import { renameAt, symbolAt } from '../../server/src/ide/names/rename';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { applyEdits } from '../../server/src/base/span';
import { memoryFiles } from '../support/memory-files';

const table = createSchemaTable();

/**
 * Files in which `‸` is the cursor, and `«name»` is a name that a rename has to change. With a Chart.yaml they are a
 * chart, rendered once with its defaults and once for each `values-*.yaml`.
 */
export function workspace(marked, archives = {}) {
  const entries = Object.entries(typeof marked === 'string' ? { 'app.yaml': marked } : marked).map(([path, text]) => [
    `/${path}`,
    text,
  ]);
  const texts = Object.fromEntries(entries.map(([file, text]) => [file, text.replace(/[‸«»]/g, '')]));
  const [file, withCursor] = entries.find(([, text]) => text.includes('‸'));
  const offset = withCursor.replace(/[«»]/g, '').indexOf('‸');
  const documents = new DocumentCache();
  const paths = Object.keys(texts);
  const render = (values) => {
    const request = { chart: '/chart', values, mode: 'strict' };
    const { documents: rendered, problems } = renderChart(
      new HelmCache(documents),
      memoryFiles({ ...texts, ...archives }),
      request,
    );
    if (problems.length > 0) throw new Error(problems[0].reason);
    return rendered.flatMap(resourcesIn);
  };
  const groups = texts['/chart/Chart.yaml']
    ? [[], ...paths.filter((path) => path.includes('values-')).map((path) => [{ kind: 'file', file: path }])].map(
        render,
      )
    : [paths.flatMap((path) => readManifest(documents, path, texts[path], { mustParse: true }).resources)];
  const chartFilesOf = (path) => (path.startsWith('/chart/') ? paths : []);
  const scope = { table, textOf: (path) => texts[path], groups, chartFilesOf };
  return {
    symbol: () => symbolAt(scope, file, offset),
    rename: (name) => renameAt(scope, file, offset, name),
    edited: (edits) =>
      paths.map((path) =>
        applyEdits(
          texts[path],
          edits.filter((edit) => edit.file === path),
        ),
      ),
    expected: (name) => entries.map(([, text]) => text.replace('‸', '').replace(/«.*?»/g, name)),
  };
}

export const stream = (...documents) => documents.join('\n---\n');

const metadata = (name, more) => `metadata: {name: ${name}${more && `, ${more}`}}`;

export const object = (apiVersion, kind, name, body, more = '') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\n${metadata(name, more)}\n${body}`;

/** A Deployment whose pods have the label `app`, and whose first container has the given fields. */
export const deployment = (name, fields, { app = name, pod = '', others = '', meta = '' } = {}) =>
  object(
    'apps/v1',
    'Deployment',
    name,
    `spec:
  selector: {matchLabels: {app: ${app}}}
  template:
    metadata: {labels: {app: ${app}}}
    spec:
      containers:
      - {name: main, image: app, ${fields}}
      ${others && `- ${others}`}
      ${pod}`,
    meta,
  );

export const service = (name, ports, { app = name, meta = '' } = {}) =>
  object('v1', 'Service', name, `spec: {selector: {app: ${app}}, ports: [${ports}]}`, meta);
