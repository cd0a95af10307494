import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Deploy } from '../../server/src/kube/deploy';
import { resourcesIn } from '../../server/src/kube/resource';
import { embeddedDocuments, fileDocuments } from '../../server/src/helm/embedded';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { fieldOf, pairsAt, type Scalar } from '../../server/src/syntax/yaml/tree';
import { Ownership } from '../../server/src/base/origin';
import { applySyncOptions } from '../../server/src/deployment/tools/argocd/sync-options';
import { ADAPTERS } from '../../server/src/deployment/tools/registry';
import { asHelmLayer } from '../../server/src/deployment/values';
import { Inventory } from '../../server/src/workspace/inventory';
import { memoryFiles } from '../support/memory-files';

const object = (apiVersion: string, kind: string) => (spec: string) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: api, namespace: ops }\nspec:\n${spec.replace(/^/gm, '  ')}\n`;
const application = object('argoproj.io/v1alpha1', 'Application');

const CHART = { '/repo/chart/Chart.yaml': 'name: api' };

/** What the first object of a text declares, in a repository that has the chart `chart` and these other files. */
function read(text: string, ...others: string[]) {
  const files = memoryFiles({
    ...CHART,
    '/repo/app.yaml': text,
    ...Object.fromEntries(others.map((file) => [file, ''])),
  });
  const documents = new DocumentCache();
  const context = { documents, files, root: '/repo', bases: ['/repo'], inventory: new Inventory(documents) };
  const resources = fileDocuments(context, '/repo/app.yaml', Ownership.template).flatMap(resourcesIn);
  const declared = ADAPTERS.flatMap((adapter) => adapter.declare?.(context, resources[0], resources) ?? []);
  const [{ source, problems } = {}] = declared;
  /** Each layer as its file, its argument, or the text that its first value is traced to. */
  const values = () => ({
    layers: (source.values ?? []).map(asHelmLayer).map((layer) => {
      if (layer.kind === 'file') return layer.file;
      if (layer.kind === 'set') return `${layer.isString ? '--set-string' : '--set'} ${layer.argument}`;
      const { start, end, precision, ownership } = layer.originOf(pairsAt(layer.root)[0]!.value);
      expect(ownership).toBe(Ownership.user);
      return `${text.slice(start, end)} ${precision}`;
    }),
    problems: problems.map(({ at, kind }) => `${text.slice(at.start, at.end)} ${kind}`),
  });
  return { resource: resources[0]!, declared, source, values };
}

describe('Argo CD', () => {
  test('files come first, then inline values, then parameters', () => {
    const { declared, values } = read(
      application(`destination: { namespace: shop }
sources:
  - path: chart
    helm:
      parameters: [{ name: a, value: 'x,y' }, { name: b, value: '1', forceString: true }]
      values: | # comment
        mode: fast
      valueFiles: [prod.yaml, $config/shared.yaml, /top.yaml]
  - { ref: config }`),
      '/repo/chart/prod.yaml',
      '/repo/shared.yaml',
      '/repo/top.yaml',
    );
    expect(declared).toMatchObject([
      { source: { chart: '/repo/chart', release: { release: 'api', namespace: 'shop' } } },
    ]);
    expect(values()).toEqual({
      layers: [
        '/repo/chart/prod.yaml',
        '/repo/shared.yaml',
        '/repo/top.yaml',
        'fast exact',
        '--set a=x\\,y',
        '--set-string b=1',
      ],
      problems: [],
    });
  });

  test('valuesObject replaces values', () => {
    const { values } = read(
      application('source: { path: chart, helm: { values: "a: old", valuesObject: { b: new } } }'),
    );
    expect(values().layers).toEqual(['new exact']);
  });

  test.each([
    ['valueFiles: [gone.yaml]', ['gone.yaml out-of-reach']],
    ['valueFiles: [gone.yaml], ignoreMissingValueFiles: true', []],
    ['valueFiles: [../../outside.yaml]', ['../../outside.yaml out-of-reach']],
    ['valueFiles: [secrets://a.yaml]', ['secrets://a.yaml out-of-reach']],
    ['fileParameters: [{ name: a, path: b }]', ['b out-of-reach']],
    ['values: "- a"', ['"- a" broken']],
  ])('what is not applied is said: %s', (helm, problems) => {
    const { values } = read(application(`source: { path: chart, helm: { ${helm} } }`), '/outside.yaml');
    expect(values()).toEqual({ layers: [], problems });
  });

  test("an OCI source's path is not the repository's", () => {
    const { declared } = read(application('source: { repoURL: oci://example.invalid/charts/api, path: chart }'));
    expect(declared).toMatchObject([{ source: { files: [] }, problems: [{ need: 'fetch' }] }]);
  });

  test.each([
    ['', 'client-side'],
    ['ServerSideApply=true', 'server-side'],
    ['ServerSideApply=true, Replace=true', 'replace'],
  ])('syncOptions [%s] mean %s', (options, method) => {
    const text = application(`source: { path: apps/api }\nsyncPolicy: { syncOptions: [${options}] }`);
    expect(read(text, '/repo/apps/api/pod.yaml').declared).toMatchObject([
      { source: { files: ['/repo/apps/api/pod.yaml'] }, deploy: { tool: 'argo-cd', method } },
    ]);
  });

  test.each<[string, Deploy, Deploy['method']]>([
    ['Prune=false, ServerSideApply=true', {}, 'server-side'],
    ['ServerSideApply=false', { tool: 'argo-cd', method: 'server-side' }, 'client-side'],
    ['ServerSideApply=true', { tool: 'argo-cd', method: 'replace' }, 'replace'],
    ['Prune=false', { method: 'server-side' }, 'server-side'],
    ['Replace=true', { tool: 'flux-kustomize', method: 'server-side' }, 'server-side'],
  ])('the annotation %s over %o means %s', (options, inherited, method) => {
    const { resource } = read(
      `{ apiVersion: v1, kind: Pod, metadata: { annotations: { argocd.argoproj.io/sync-options: '${options}' } } }`,
    );
    expect(applySyncOptions(resource, inherited).method).toBe(method);
  });
});

test('a value inside a string is traced to its own characters, in every style of string', () => {
  const styles = fc.constantFrom('BLOCK_LITERAL', 'BLOCK_FOLDED', 'QUOTE_DOUBLE', 'QUOTE_SINGLE');
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: 'grapheme' })),
      styles,
      fc.constantFrom('\n', '\r\n'),
      (before, style, lineBreak) => {
        const inner = stringify({ before, last: 'needle' });
        const text = stringify({ values: inner }, { defaultStringType: style, defaultKeyType: 'PLAIN' }).replaceAll(
          '\n',
          lineBreak,
        );
        const reader = { documents: new DocumentCache(), files: memoryFiles({ '/a.yaml': text }) };
        const [holder] = fileDocuments(reader, '/a.yaml', Ownership.user);
        const [source] = embeddedDocuments(reader, holder!, fieldOf(holder!.document.root, 'values') as Scalar);
        const { start, end, precision } = source!.originOf(fieldOf(source!.document.root, 'last')!);
        expect(text.slice(start, end)).toBe('needle');
        expect(precision).toBe(text.startsWith('values: |') ? 'exact' : 'approximate');
      },
    ),
  );
});
