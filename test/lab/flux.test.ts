import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { compareWithFlux } from '../../scripts/flux/comparison';
import { envChart, fluxKustomization, helmRelease, named, object, repository, SINGLE } from '../support/declarations';
import { configMap, EXPANSIONS, from, VARIABLES } from '../support/flux';
import { container, env } from '../support/manifests';

const ENV = '/spec/template/spec/containers/0/env';
const patch = (kind, change) => ({ target: { kind }, patch: JSON.stringify(change) });
const append = (name) => patch('Deployment', [{ op: 'add', path: `${ENV}/-`, value: { name, value: '3' } }]);
const kustomization = (fields) => JSON.stringify(fields);
const substitute = (variables, more = {}) => ({ postBuild: { substitute: variables, ...more } });

const WITH_VARIABLES = container(
  'env:\n' +
    ['${A}', '${B:=default}', 'x${MISSING}y', '$A', '$${A}', '${A^^}']
      .map((value, index) => `  - name: V${index}\n    value: ${value}\n`)
      .join('') +
    'ports:\n  - containerPort: ${PORT:=80}\nargs: ["${N:=1}", "a ${N:=1}"]',
);
const switchedOff = (field) => `${field}, ${field}: { kustomize.toolkit.fluxcd.io/substitute: disabled }`;

const FOLDERS = {
  'plain/app.yaml': SINGLE,
  'loose/app.yml': SINGLE,
  'loose/deep/er/other.yaml': `---\n---\n${named(SINGLE, 'other')}`,
  'loose/skipped.json': configMap('json', {}).slice(4),
  'loose/overlay/kustomization.yaml': kustomization({ resources: ['in.yaml'], nameSuffix: '-x' }),
  'loose/overlay/in.yaml': named(SINGLE, 'in'),
  'loose/overlay/out.yaml': named(SINGLE, 'out'),
  'overlay/kustomization.yaml': kustomization({
    resources: ['../plain/app.yaml'],
    namePrefix: 'own-',
    namespace: 'own',
    patches: [append('OWN')],
  }),
  'component/kustomization.yaml': kustomization({ kind: 'Component', patches: [append('COMPONENT')] }),
  'variables/app.yaml': WITH_VARIABLES,
  'variables/labels.yaml': named(container(env('A=${A}')), switchedOff('labels')),
  'variables/annotations.yaml': named(container(env('A=${A}')), switchedOff('annotations')),
  'settings/maps.yaml':
    configMap('flux-system/first', { A: 'first', B: 'first', N: '1' }) +
    configMap('flux-system/second', { B: 'second' }),
  'parent/child.yaml': fluxKustomization('flux-system/child', 'plain', { patches: [append('CHILD')] }),
  'substituting/child.yaml': fluxKustomization('flux-system/named', '${FOLDER}', { nameSuffix: '-${FOLDER}' }),
  'generated/kustomization.yaml': kustomization({
    resources: ['release.yaml'],
    configMapGenerator: [{ name: 'values', files: ['values.yaml'] }],
    configurations: ['names.yaml'],
  }),
  'generated/names.yaml': kustomization({
    nameReference: [{ kind: 'ConfigMap', fieldSpecs: [{ kind: 'HelmRelease', path: 'spec/valuesFrom/name' }] }],
  }),
  'generated/values.yaml': 'name: ${A}\n',
  'generated/release.yaml': helmRelease('shop', 'api', { valuesFrom: [from('ConfigMap', 'values')] }),
  'namespaced/objects.yaml': SINGLE + object('v1', 'Namespace', 'old', {}),
};

const KUSTOMIZATIONS = {
  plain: ['plain'],
  loose: ['./loose/'],
  'loose-patched': ['loose', { patches: [append('A')] }],
  overlay: ['overlay'],
  'overlay-patched': ['overlay', { patches: [append('A'), append('B')] }],
  strategic: ['plain', { patches: [{ patch: container(env('A=9', 'B=1')) }] }],
  component: ['overlay', { components: ['../component'], patches: [append('LAST')] }],
  images: ['plain', { images: [{ name: 'app', newName: 'other', newTag: '2' }] }],
  names: ['overlay', { namePrefix: 'a-', nameSuffix: '-z' }],
  target: ['overlay', { targetNamespace: 'shop' }],
  'target-plain': ['namespaced', { targetNamespace: 'shop' }],
  metadata: ['plain', { commonMetadata: { labels: { team: 'a' }, annotations: { note: 'b' } } }],
  'no-variables': ['variables'],
  inline: ['variables', substitute({ A: 'a', B: '', PORT: '8080', N: '7' })],
  settings: ['settings'],
  referenced: [
    'variables',
    substitute({ N: '9' }, { substituteFrom: [from('ConfigMap', 'first'), from('ConfigMap', 'second')] }),
  ],
  parent: [
    'parent',
    {
      patches: [
        patch('Kustomization', {
          kind: 'Kustomization',
          metadata: { name: 'any' },
          spec: { patches: [append('PARENT')] },
        }),
      ],
    },
  ],
  substituting: ['substituting', substitute({ FOLDER: 'overlay' })],
  generated: ['generated', substitute({ A: 'a' })],
};

test('each Kustomization gives the objects that `flux build kustomization` gives', async () => {
  const declared = Object.entries(KUSTOMIZATIONS).map(([name, [path, spec]]) =>
    fluxKustomization(`flux-system/${name}`, path, spec),
  );
  const { root } = repository({ ...FOLDERS, 'cluster.yaml': declared.join('') });
  const comparisons = (await compareWithFlux(root)).filter(({ kind }) => kind === 'Kustomization');
  expect(comparisons.filter(({ verdict, objects }) => verdict !== 'same' || !objects)).toEqual([]);
  // Two are declared by others.
  expect(comparisons).toHaveLength(declared.length + 2);
});

test('each HelmRelease gives the objects that Helm and kustomize give', async () => {
  const values = { env: [{ name: 'B', value: '${B}' }] };
  const releases = [
    helmRelease('apps/inline', 'api', { values }),
    helmRelease('apps/layered', 'api', { valuesFrom: [from('ConfigMap', 'values')], targetNamespace: 'shop' }),
    helmRelease('apps/patched', 'api', { values, postRenderers: [{ kustomize: { patches: [append('A')] } }] }),
  ];
  const { root } = repository({
    ...envChart(),
    'apps/all.yaml': releases.join('') + configMap('apps/values', { 'values.yaml': JSON.stringify(values) }),
    'cluster.yaml': fluxKustomization('flux-system/apps', 'apps', substitute({ B: 'b' })),
  });
  const compared = (await compareWithFlux(root)).filter(({ kind }) => kind === 'HelmRelease');
  expect(compared).toMatchObject(releases.map(() => ({ verdict: 'same', objects: 1 })));
});

test.each(EXPANSIONS)('`flux envsubst` on %s', (input, expected) => {
  const flux = spawnSync('flux', ['envsubst'], {
    input,
    env: { PATH: process.env.PATH, ...VARIABLES },
    encoding: 'utf8',
  });
  expect(flux.status === 0 ? flux.stdout.replace(/\n$/, '') : undefined).toBe(expected);
});
