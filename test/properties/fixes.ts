// The judge here shares no code with the check that automatic fixes pass.
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { container } from '../support/manifests';
import { project } from '../support/project';

const entry = fc.record({
  name: fc.constantFrom('VAR_A', 'VAR_A', 'VAR_B', 'VAR_C'),
  value: fc.constantFrom('one', 'two', '$(VAR_A)'),
  hasDash: fc.nat(9).map((number) => number > 0),
});
const entries = fc.array(entry, { minLength: 1, maxLength: 4 });

function block(key, list) {
  const lines = list.map(
    ({ name, value, hasDash }, at) => `  ${hasDash || at === 0 ? '-' : ' '} name: ${name}\n    value: ${value}`,
  );
  return [`${key}:`, ...lines].join('\n');
}

const ports = fc
  .array(fc.constantFrom('containerPort: 80', 'containerPort: 80, name: web', 'containerPort: 80, protocol: UDP'))
  .map(
    (list) =>
      `ports: [${list
        .slice(0, 3)
        .map((port) => `{ ${port} }`)
        .join(', ')}]`,
  );

/** A second `env:` overrides the first. An alias makes another container depend on the first one's entries. */
const workload = fc
  .tuple(entries, fc.option(entries, { freq: 2 }), ports, fc.constantFrom('', 'list', 'value'))
  .map(([first, second, ports, shared]) => {
    const text = container([block('env', first), second ? block('env', second) : [], ports].flat().join('\n'));
    if (shared === 'list') return `${text.replace('env:', 'env: &shared')}        - { name: other, env: *shared }\n`;
    return shared ? `${text.replace('value: ', 'value: &shared ')}        - { name: other, args: [*shared] }\n` : text;
  });

export const manifests = workload.map((text) => ({ files: { 'app.yaml': text }, renders: [{ file: 'app.yaml' }] }));

const FROM_VALUES = '\n  {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}';

/** Other readers of the same values, which only `extra` turns on. */
const EXTRAS = [
  '',
  container(`env:${FROM_VALUES}`).replace('name: demo', 'name: worker'),
  'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: first }\ndata: { first: "{{ (first .Values.env).value }}" }\n',
  'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: count }\ndata: { count: "{{ len .Values.env }}" }\n',
];

export const charts = fc
  .tuple(entries, entries, entries, fc.constantFrom(...EXTRAS), fc.boolean(), fc.boolean())
  .map(([own, defaults, prod, extra, isTemplated, isExtraOn]) => ({
    files: {
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'values.yaml': `extra: ${isExtraOn}\nmode: one\n${block('env', defaults)}\n`,
      'values-prod.yaml': `${block('env', prod)}\n`,
      'templates/app.yaml': container(
        block('env', own).replace('value: one', isTemplated ? 'value: {{ .Values.mode }}' : '$&') + FROM_VALUES,
      ),
      'templates/extra.yaml': `{{- if .Values.extra }}\n${extra}{{- end }}\n`,
    },
    renders: [[], ['values-prod.yaml']].flatMap((valuesFiles) => [
      { valuesFiles, set: [] },
      { valuesFiles, set: ['extra=true'] },
    ]),
  }));

const INDEXED = '/spec/template/spec/containers/0/env';
const changeByIndex = fc.tuple(fc.nat(2), fc.nat(3)).map(([index, kind]) => {
  const patch = (operation) => `patches: [{ target: { kind: Deployment }, patch: '[{ ${operation} }]' }]`;
  const source = `{ kind: Deployment, fieldPath: spec.template.spec.containers.0.env.${index}.value }`;
  return [
    patch(`op: replace, path: ${INDEXED}/${index}/value, value: patched`),
    patch(`op: remove, path: ${INDEXED}/${index}`),
    `replacements: [{ source: ${source}, targets: [{ select: { kind: Deployment }, fieldPaths: [spec.template.spec.containers.0.image] }] }]`,
    'namePrefix: prod-',
  ][kind];
});

export const overlays = fc.tuple(entries, changeByIndex, changeByIndex).map(([list, ...changes]) => ({
  files: {
    'base/app.yaml': container(
      block(
        'env',
        [...list, list[0]].map((each) => ({ ...each, hasDash: true })),
      ),
    ),
    'base/kustomization.yaml': 'resources: [app.yaml]\n',
    ...Object.fromEntries(
      changes.map((change, at) => [`env-${at}/kustomization.yaml`, `resources: [../base]\n${change}\n`]),
    ),
  },
  renders: changes.map((_, at) => ({ overlay: `env-${at}` })),
}));

/** The objects as a container would see them: the last variable of a name wins, and a port is open once. */
function withoutRepeats(text) {
  const reviver = (key, value) => {
    if (key === 'ports' && value) {
      const names = value.flatMap(({ name, containerPort }) => (name ? `${name} ${containerPort}` : []));
      return new Set([...names, ...value.map(({ containerPort, protocol = 'TCP' }) => `${containerPort}/${protocol}`)]);
    }
    if (key !== 'env' || !value) return value;
    const variables = {};
    for (const each of value)
      variables[each.name] = each.value.replace(/\$\((\w+)\)/, (use, name) => variables[name] ?? use);
    return variables;
  };
  return parseAllDocuments(text, { uniqueKeys: false }).map((document) => document.toJS({ reviver }));
}

/** `render` gives the text of one of a sample's renders, or undefined where that fails. Gives the property and a count. */
export function fixChangesOnlyTheRepeat(samples, render) {
  const counts = { fixed: 0, leftAlone: 0 };
  const property = fc.asyncProperty(samples, async ({ files, renders }) => {
    const folder = project(files);
    const renderAll = async () => {
      const texts = await Promise.all(renders.map((each) => render(folder, each)));
      return texts.map((text) => text && withoutRepeats(text));
    };
    const before = await renderAll();
    const { applied, remaining } = await folder.fix('unsafe');
    counts.fixed += applied.length;
    counts.leftAlone += remaining.findings.length;
    const after = await renderAll();
    before.forEach((objects, at) => objects && expect(after[at]).toEqual(objects));
    // A variable that a second block or a missing `-` hides is still what the user meant.
    const namesIn = (texts) => new Set(texts.join().match(/(?<=name: )VAR_\w/g));
    expect(namesIn(Object.keys(files).map((name) => folder.read(name)))).toEqual(namesIn(Object.values(files)));
  });
  return { property, counts };
}
