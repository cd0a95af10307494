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

/** Gives the pod inside a custom resource its built-in types, and keys to the lists that its CRD leaves unkeyed. */
export function withEmbeddedPod(shape: Shape, group: string, kind: string): Shape {
  const embedAt = (holder: Shape | undefined, [step, ...rest]: string[]): Shape => {
    if (step === undefined) return embed(holder, builtInShape('PodSpec'));
    if (step === '[]') return { ...holder, items: embedAt(holder?.items, rest) };
    return { ...holder, fields: new Map(holder?.fields).set(step, embedAt(holder?.fields?.get(step), rest)) };
  };
  const path = POD_SPECS.get(`${group} ${kind}`);
  return path ? embedAt(shape, path.split('.')) : shape;
}

/** All that decides how the resource itself is stored still comes from the CRD. */
function embed(declared: Shape | undefined, builtIn: Shape): Shape {
  const fields = new Map(declared?.fields);
  for (const [name, field] of builtIn.fields ?? []) fields.set(name, embed(fields.get(name), field));
  return {
    ...declared,
    type: builtIn.type,
    fields: fields.size > 0 ? fields : undefined,
    items: builtIn.items ? embed(declared?.items, builtIn.items) : declared?.items,
    keys: declared?.keys ?? (builtIn.keys && { ...builtIn.keys, isEmbedded: true }),
  };
}
