import type { Shape } from '../shape';
import { builtInShape } from './built-in';

const ANALYSIS_JOB = 'spec.metrics.[].provider.job.spec.template.spec';

/** Where well-known custom resources hold the spec of a pod, or fields that are passed on to one under the same names. */
const POD_SPECS = new Map([
  ['argoproj.io AnalysisRun', ANALYSIS_JOB],
  ['argoproj.io AnalysisTemplate', ANALYSIS_JOB],
  ['argoproj.io ClusterAnalysisTemplate', ANALYSIS_JOB],
  ['argoproj.io Experiment', 'spec.templates.[].template.spec'],
  ['argoproj.io Rollout', 'spec.template.spec'],
  ['monitoring.coreos.com Alertmanager', 'spec'],
  ['monitoring.coreos.com Prometheus', 'spec'],
  ['monitoring.coreos.com PrometheusAgent', 'spec'],
  ['monitoring.coreos.com ThanosRuler', 'spec'],
]);

type CrdSource = 'local' | 'shipped';

/** Gives the pod inside a custom resource its built-in types, and keys to the lists that its CRD leaves unkeyed. */
export function withEmbeddedPod(shape: Shape, group: string, kind: string, crd: CrdSource): Shape {
  const embedAt = (holder: Shape | undefined, [step, ...rest]: string[]): Shape => {
    if (step === undefined) return embed(holder, builtInShape('PodSpec'), crd);
    if (step === '[]') return { ...holder, items: embedAt(holder?.items, rest) };
    return { ...holder, fields: new Map(holder?.fields).set(step, embedAt(holder?.fields?.get(step), rest)) };
  };
  const path = POD_SPECS.get(`${group} ${kind}`);
  return path ? embedAt(shape, path.split('.')) : shape;
}

/** All that decides how the resource itself is stored still comes from the CRD. */
function embed(declared: Shape | undefined, builtIn: Shape, crd: CrdSource): Shape {
  // Releases of these CRDs differ in which pod lists they key, so only a local one tells. Both the old and the new key ports.
  const isCertain = crd === 'local' || builtIn.items?.type === 'ContainerPort';
  const fields = new Map(declared?.fields);
  for (const [name, field] of builtIn.fields ?? []) fields.set(name, embed(fields.get(name), field, crd));
  return {
    ...declared,
    type: builtIn.type,
    fields: fields.size > 0 ? fields : undefined,
    items: builtIn.items ? embed(declared?.items, builtIn.items, crd) : declared?.items,
    keys: (isCertain ? declared?.keys : undefined) ?? (builtIn.keys && { ...builtIn.keys, isEmbedded: true }),
  };
}
