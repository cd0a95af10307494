// Renames each named port in a folder of plain manifests, one at a time, and checks that every reference still
// resolves to the same port. The judge is a brute-force resolver on plain data that shares no code with references/.
// Usage: npx tsx scripts/check-renames.ts FOLDER
import { readFileSync } from 'node:fs';
import { globbySync } from 'globby';
import { dirname } from 'pathe';
import { isScalar, parseAllDocuments, visit } from 'yaml';
import { createSchemaTable } from '../server/src/kube/schema/table';
import { readManifest } from '../server/src/kube/manifest';
import { renameAt } from '../server/src/ide/names/rename';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { applyEdits } from '../server/src/base/span';

const NEW_NAME = 'renamed-port';

const files = globbySync('**/*.{yaml,yml}', { cwd: process.argv[2] ?? '.', absolute: true });
const texts = new Map(files.map((file) => [file, readFileSync(file, 'utf8')]));
const cache = new DocumentCache();
const resources = [...texts].flatMap(([file, text]) => readManifest(cache, file, text).resources);
const scope = { table: createSchemaTable(), textOf: (file) => texts.get(file), groups: [resources] };

const objects = new Map([...texts].map(([file, text]) => [file, objectsIn(file, text)]));
const before = resolutions([...objects.values()].flat());
const counts = { renamed: 0, refused: 0, wrong: 0, edits: 0 };
for (const [file, text] of texts) {
  for (const offset of portNameOffsets(text)) {
    const result = renameAt(scope, file, offset, NEW_NAME);
    if ('refusal' in result) {
      counts.refused++;
      console.log(`refused ${file}@${offset}: ${result.refusal}`);
      continue;
    }
    const edited = new Map(objects);
    for (const path of new Set(result.edits.map((edit) => edit.file))) {
      const edits = result.edits.filter((edit) => edit.file === path);
      edited.set(path, objectsIn(path, applyEdits(texts.get(path), edits)));
    }
    const after = resolutions([...edited.values()].flat());
    const changed = [...[...before].filter((one) => !after.has(one)), ...[...after].filter((one) => !before.has(one))];
    const isRenamed = result.edits.some((edit) => edit.file === file && edit.start <= offset && offset <= edit.end);
    counts[isRenamed && changed.length === 0 ? 'renamed' : 'wrong']++;
    counts.edits += result.edits.length;
    if (changed.length > 0) console.log(`wrong ${file}@${offset}: ${changed[0]}`);
  }
}
console.log({ resolvedReferences: before.size, ...counts });
process.exitCode = counts.wrong > 0 ? 1 : 0;

function objectsIn(file, text) {
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  return documents
    .filter((document) => document.errors.length === 0)
    .map((document) => document.toJS())
    .flatMap((data) => (Array.isArray(data?.items) ? data.items : [data]))
    .map((data, index) => ({ ...data, file, id: `${file}#${index}` }))
    .filter(({ kind, metadata }) => kind && metadata);
}

/** Inside the `name` of each entry that has a `containerPort`, or a `port` in a Service. */
function portNameOffsets(text) {
  const offsets = [];
  for (const document of parseAllDocuments(text, { uniqueKeys: false })) {
    visit(document, {
      Map(_, map) {
        const name = map.get('name', true);
        const isPort =
          typeof map.get('containerPort') === 'number' || (document.get('kind') === 'Service' && map.has('port'));
        if (isPort && isScalar(name) && typeof name.value === 'string') offsets.push(name.range[0] + 1);
      },
    });
  }
  return offsets;
}

/** `reference -> port` for each reference and each port that it names. */
function resolutions(all) {
  const found = new Set();
  const templateOf = (object) =>
    object.kind === 'Pod' ? object : (object.spec?.template ?? object.spec?.jobTemplate?.spec?.template);
  const containersOf = (object) =>
    ['containers', 'initContainers'].flatMap((field) => list((templateOf(object)?.spec ?? object.spec)?.[field]));
  const podPorts = (object) => containersOf(object).flatMap((container) => list(container.ports));
  const pods = (selector) =>
    all.filter((object) => templateOf(object)?.spec && matches(selector, templateOf(object).metadata?.labels));
  const services = all.filter(({ kind }) => kind === 'Service');
  const serviceNamed = (name) => services.filter(({ metadata }) => metadata.name === name);
  const servicePorts = (service) => list(service.spec?.ports);

  for (const from of all) {
    let count = 0;
    const refer = (name, targets, portsOf, namespaces = [namespaceOf(from)]) => {
      count++;
      if (typeof name !== 'string') return;
      const visible = targets.filter((target) => namespaces === 'any' || namespaces.includes(namespaceOf(target)));
      for (const target of nearestCopies(from, visible)) {
        const index = portsOf(target).findIndex((port) => port.name === name);
        if (index >= 0) found.add(`${from.id}:${count} -> ${target.id}:${index}`);
      }
    };
    const { kind, spec } = from;
    for (const container of containersOf(from)) {
      for (const handler of [
        container.livenessProbe,
        container.readinessProbe,
        container.startupProbe,
        container.lifecycle?.postStart,
        container.lifecycle?.preStop,
      ]) {
        refer((handler?.httpGet ?? handler?.tcpSocket)?.port, [from], () => list(container.ports));
      }
    }
    const monitored = spec?.namespaceSelector?.any ? 'any' : spec?.namespaceSelector?.matchNames;
    if (kind === 'Service' && spec?.selector) {
      for (const { targetPort } of servicePorts(from))
        refer(targetPort, pods({ matchLabels: spec.selector }), podPorts);
    } else if (kind === 'NetworkPolicy') {
      for (const { port } of list(spec?.ingress).flatMap((rule) => list(rule.ports)))
        refer(port, pods(spec.podSelector), podPorts);
    } else if (kind === 'PodMonitor') {
      for (const { port } of list(spec?.podMetricsEndpoints)) refer(port, pods(spec.selector), podPorts, monitored);
    } else if (kind === 'ServiceMonitor') {
      const selected = services.filter(({ metadata }) => matches(spec?.selector, metadata.labels));
      for (const { port } of list(spec?.endpoints)) refer(port, selected, servicePorts, monitored);
    } else if (kind === 'Prometheus') {
      for (const { name, namespace, port } of list(spec?.alerting?.alertmanagers))
        refer(port, serviceNamed(name), servicePorts, [namespace]);
    } else if (kind === 'Ingress') {
      const paths = list(spec?.rules).flatMap((rule) => list(rule.http?.paths));
      for (const backend of [spec?.defaultBackend, spec?.backend, ...paths.map((path) => path.backend)]) {
        refer(
          backend?.service?.port?.name ?? backend?.servicePort,
          serviceNamed(backend?.service?.name ?? backend?.serviceName),
          servicePorts,
        );
      }
    }
  }
  return found;
}

/** Of the targets that have one name: those in the same file, else in the same folder, else under the nearest parent. */
function nearestCopies(from, targets) {
  return targets.filter((target) => {
    const copies = targets.filter(({ metadata }) => metadata.name === target.metadata.name);
    const places = [(file) => file === from.file, (file) => dirname(file) === dirname(from.file)];
    for (let folder = dirname(from.file); dirname(folder) !== folder; folder = dirname(folder)) {
      places.push((file) => file.startsWith(`${folder}/`));
    }
    return places.find((holds) => copies.some(({ file }) => holds(file)))?.(target.file) ?? true;
  });
}

function matches(selector, labels) {
  const holds = ({ key, operator, values }) =>
    ({
      In: list(values).includes(labels?.[key]),
      NotIn: !list(values).includes(labels?.[key]),
      Exists: labels?.[key] !== undefined,
      DoesNotExist: labels?.[key] === undefined,
    })[operator];
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => labels?.[key] === value) &&
    list(selector?.matchExpressions).every(holds)
  );
}

function namespaceOf({ metadata }) {
  return metadata.namespace ?? 'default';
}

function list(value) {
  return Array.isArray(value) ? value.filter(Boolean) : [];
}
