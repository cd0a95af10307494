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

/** What tells of a pod: the list above, with a local or a shipped CRD, or only the shape of what is written. */
type Basis = 'local' | 'shipped' | 'shape';

/** Gives the pod inside a custom resource its built-in types, and keys to the lists that its CRD leaves unkeyed. */
export function withEmbeddedPod(shape: Shape, group: string, kind: string, basis: Basis): Shape {
  const embedAt = (holder: Shape | undefined, [step, ...rest]: string[]): Shape => {
    if (step === undefined) return embed(holder, builtInShape('PodSpec'), basis);
    if (step === '[]') return { ...holder, items: embedAt(holder?.items, rest) };
    return { ...holder, fields: new Map(holder?.fields).set(step, embedAt(holder?.fields?.get(step), rest)) };
  };
  const path = POD_SPECS.get(`${group} ${kind}`);
  return path ? embedAt(shape, path.split('.')) : shape;
}

/** All that decides how the resource itself is stored still comes from the CRD. */
export function embed(declared: Shape | undefined, builtIn: Shape, basis: Basis): Shape {
  // Releases of these CRDs differ in which pod lists they key, so only a local one tells. Both the old and the new key ports.
  const isCertain = basis !== 'shipped' || builtIn.items?.type === 'ContainerPort';
  const fields = new Map(declared?.fields);
  for (const [name, field] of builtIn.fields ?? []) fields.set(name, embed(fields.get(name), field, basis));
  return {
    ...declared,
    type: builtIn.type,
    fields: fields.size > 0 ? fields : undefined,
    items: builtIn.items ? embed(declared?.items, builtIn.items, basis) : declared?.items,
    keys:
      (isCertain ? declared?.keys : undefined) ??
      (builtIn.keys && { ...builtIn.keys, isEmbedded: true, knownBy: basis === 'shape' ? basis : undefined }),
  };
}
