import { expect, test } from 'vitest';
import { keyedListsOf } from '../../server/src/kube/lists';
import { readManifest } from '../../server/src/kube/manifest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { RULES } from '../../server/src/rules/registry';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { container, deployment, env, service } from '../support/manifests';

const thrice = (entry) => `[${[0, 1, 2].map(entry).join(', ')}]`;
const POD_FIELDS = [
  env('A=1', 'A=2', 'A=3'),
  env('A=1', 'A=$(A) 2', 'A=$(A) 3'),
  `ports: ${thrice(() => '{ containerPort: 80 }')}`,
  `ports: ${thrice((index) => `{ name: a, containerPort: 8${index}, hostPort: 90 }`)}`,
  `ports: ${thrice((index) => `{ containerPort: 53, protocol: ${['TCP', 'UDP', 'SCTP'][index]} }`)}`,
  'image: b\nimage: c',
];
const MANIFESTS = [
  ...POD_FIELDS.map(container),
  deployment(`containers: ${thrice((index) => `{ name: c${index}, ports: [{ name: a, containerPort: 80 }] }`)}`),
  deployment(`imagePullSecrets: ${thrice(() => '{ name: a }')}`),
  service(`ports: ${thrice((index) => `{ name: p${index}, port: 80 }`)}`),
  service(`type: NodePort\nports: ${thrice((index) => `{ name: p${index}, port: 8${index}, nodePort: 30000 }`)}`),
];
const EMBEDDED = POD_FIELDS.slice(0, 4).map((fields) =>
  container(fields).replace('apps/v1', 'argoproj.io/v1alpha1').replace('Deployment', 'Rollout'),
);

test.each([...MANIFESTS, ...EMBEDDED])(
  'three repeats are not called two, and Helm 4 is not said to refuse: %#',
  (text) => {
    const table = createSchemaTable();
    const [resource] = readManifest(new DocumentCache(), '/a.yaml', text).resources;
    const input = { resource, schema: table(resource.apiVersion, resource.kind), lists: keyedListsOf(table, resource) };
    const said = [undefined, 'client-side', 'server-side', 'replace']
      .flatMap((method) =>
        Object.values(RULES).flatMap((rule) => [...(rule.check?.({ ...input, deploy: { method } }) ?? [])]),
      )
      .filter(({ earlier }) => earlier)
      .flatMap(({ message, outcomes }) => [message({ where: () => 'line N' }), ...Object.values(outcomes ?? {})]);
    expect(said).not.toEqual([]);
    expect(said.filter((words) => /\b(twice|both|two|pair|half|the other|the second|Helm 4)\b/.test(words))).toEqual(
      [],
    );
  },
);
