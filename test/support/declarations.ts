import { container, env } from './manifests';
import { project } from './project';

export const HERE = 'https://git.example.invalid/team/platform.git';
export const ELSEWHERE = 'https://git.example.invalid/team/other.git';

/** The second `A` is on line 14. */
export const REPEATED = container(env('A=1', 'A=2'));
export const SINGLE = container(env('A=2'));

/** A manifest of `./manifests`, with another name or more metadata. */
export function named(manifest: string, metadata: string) {
  return manifest.replace('{ name: demo }', `{ name: ${metadata} }`);
}

/** An object that takes one line after its `---`, so that several can be joined. */
export function object(apiVersion: string, kind: string, name: string, fields: object) {
  const [own, namespace] = name.split('/').reverse();
  return `---\n${JSON.stringify({ apiVersion, kind, metadata: { name: own, namespace }, ...fields })}\n`;
}

export function application(name: string, source: object, spec: object = {}) {
  return object('argoproj.io/v1alpha1', 'Application', name, {
    spec: { source: { repoURL: HERE, ...source }, ...spec },
  });
}

export function syncOptions(...options: string[]) {
  return { syncPolicy: { syncOptions: options } };
}

export const SERVER_SIDE = syncOptions('ServerSideApply=true');

const sourceRef = { kind: 'GitRepository', name: 'platform' };

export function gitRepository(url: string) {
  return object('source.toolkit.fluxcd.io/v1', 'GitRepository', sourceRef.name, { spec: { url } });
}

export function fluxKustomization(name: string, path: string | undefined, spec: object = {}) {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: { path, sourceRef, ...spec } });
}

/** A release of the chart in a folder of this repository. */
export function helmRelease(name: string, chart: string, spec: object = {}) {
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { chart: { spec: { chart, sourceRef } }, ...spec },
  });
}

/** A release of a chart in a Helm repository. */
export function remoteRelease(name: string, chart = 'api', version = '1.0.0', spec: object = {}) {
  const from = { kind: 'HelmRepository', name: 'charts' };
  return helmRelease(name, chart, { chart: { spec: { chart, version, sourceRef: from } }, ...spec });
}

/** A chart with these templates. */
export function chart(folder: string, templates: Record<string, string>, values = '', metadata = '') {
  return {
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder.split('/').at(-1)}\nversion: 1.0.0\n${metadata}`,
    [`${folder}/values.yaml`]: values,
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`${folder}/templates/${name}`, text])),
  };
}

/** The lines that add the entries of a value to a list of `container`. */
export function entriesFrom(value: string) {
  return `\n  {{- with .Values.${value} }}{{ toYaml . | nindent 12 }}{{ end }}`;
}

/** A chart that sets `A` itself, and then `env` from its values. */
export function envChart(folder = 'api', values = 'env: []\n') {
  return chart(folder, { 'app.yaml': container(env('A=1') + entriesFrom('env')) }, values);
}

/** Values that collide in `envChart`. */
export const WITH_A = { env: [{ name: 'A', value: '2' }] };

/** A repository whose remote is `HERE`, with one commit, and these changes on top. */
export function repository(committed, changes = {}) {
  const files = project(committed);
  files.commit();
  files.git('remote', 'add', 'origin', HERE);
  files.write(changes);
  return files;
}
