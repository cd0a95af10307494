import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'pathe';
import { dataAt, listAt, mapAt, textAt, type Data, type DataMap } from '../../server/src/kube/data';
import { localIdOf } from './objects';

export interface Output {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** What a real program is given beside the object. */
export interface Setting {
  readonly scratch: string;
  /** The Kustomization's folder, or the release's chart. */
  readonly source: string;
  /** The objects that it may refer to. */
  readonly neighbours: readonly DataMap[];
}

/** Undefined where it needs an object that only a cluster has. */
export function buildWithFlux(written: DataMap, { scratch, source, neighbours }: Setting): Output | undefined {
  const kustomization = withInlineVariables(written, neighbours);
  if (!kustomization) return undefined;
  const { name, namespace = 'flux-system' } = mapAt(kustomization, 'metadata');
  const file = save(scratch, 'kustomization.json', JSON.stringify(kustomization));
  const flags = ['--namespace', String(namespace), '--path', source, '--kustomization-file', file, '--dry-run'];
  return run('flux', 'build', 'kustomization', String(name), ...flags);
}

/** `helm template`, and kustomize for each post-renderer. Undefined unless all values are inline or a whole ConfigMap. */
export function renderWithHelm(release: DataMap, { scratch, source, neighbours }: Setting): Output | undefined {
  const spec = mapAt(release, 'spec');
  // Neither side has the values of a Secret.
  const references = listAt(spec, 'valuesFrom').filter(
    (each) => textAt(each, 'kind') !== 'Secret' || textAt(each, 'targetPath'),
  );
  const referenced = references.map((reference) => {
    const configMap = textAt(reference, 'targetPath') ? undefined : findConfigMap(release, reference, neighbours);
    return textAt(configMap, 'data', textAt(reference, 'valuesKey') ?? 'values.yaml');
  });
  if (referenced.includes(undefined) || dataAt(spec, 'chart', 'spec', 'valuesFiles')) return undefined;
  const layers = [...referenced, JSON.stringify(mapAt(spec, 'values'))];
  const values = layers.flatMap((text = '') => ['-f', save(scratch, 'values.yaml', text)]);
  const target = textAt(spec, 'targetNamespace');
  const name = textAt(spec, 'releaseName') ?? [target ?? [], textAt(release, 'metadata', 'name')].flat().join('-');
  const namespace = target ?? textAt(release, 'metadata', 'namespace') ?? 'default';
  const rendered = run('helm', 'template', name, source, '-n', namespace, '--skip-schema-validation', ...values);
  return listAt(spec, 'postRenderers').reduce((output: Output, renderer) => {
    if (output.status !== 0) return output;
    const resources = [save(scratch, 'all.yaml', output.stdout)];
    const file = save(scratch, 'kustomization.yaml', JSON.stringify({ resources, ...mapAt(renderer, 'kustomize') }));
    return buildWithKustomize(join(file, '..'));
  }, rendered);
}

export function buildWithKustomize(folder: string): Output {
  return run('kustomize', 'build', folder, '--load-restrictor', 'LoadRestrictionsNone');
}

/** `--dry-run` skips `substituteFrom`. Undefined where one of its objects is not a ConfigMap that was built. */
function withInlineVariables(kustomization: DataMap, neighbours: readonly DataMap[]): DataMap | undefined {
  const spec = mapAt(kustomization, 'spec');
  const found = listAt(spec, 'postBuild', 'substituteFrom').map((each) =>
    findConfigMap(kustomization, each, neighbours),
  );
  if (found.includes(undefined)) return undefined;
  if (found.length === 0) return kustomization;
  const layers = [...found.map((configMap) => mapAt(configMap, 'data')), mapAt(spec, 'postBuild', 'substitute')];
  const substitute = Object.fromEntries(layers.flatMap((layer) => Object.entries(layer)));
  return { ...kustomization, spec: { ...spec, postBuild: { substitute } } };
}

function findConfigMap(holder: DataMap, reference: Data, neighbours: readonly DataMap[]): DataMap | undefined {
  const metadata = { ...mapAt(holder, 'metadata'), name: dataAt(reference, 'name') ?? null };
  const wanted = localIdOf({ kind: 'ConfigMap', metadata });
  return textAt(reference, 'kind') === 'ConfigMap'
    ? neighbours.findLast((each) => localIdOf(each) === wanted)
    : undefined;
}

function save(scratch: string, name: string, text: string): string {
  const file = join(mkdtempSync(join(scratch, 'input-')), name);
  writeFileSync(file, text);
  return file;
}

function run(program: string, ...args: string[]): Output {
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (result.error) throw result.error;
  return result;
}
