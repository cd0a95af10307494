import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { MODES } from './modes';
import { WIDGET_CRD } from './random-changes';

export const ENV = 'spec.template.spec.containers[0].env';
export const PORTS = 'spec.template.spec.containers[0].ports';

const schemas = createSchemaTable(() => WIDGET_CRD);

export function changeOf(before, after, mode: object = MODES.apply) {
  return { schema: schemas(after.apiVersion, after.kind), before, after, ...mode };
}

export function predictionOf(before, after, mode?: object) {
  return predict(changeOf(before, after, mode));
}

/** `A=1 B=2` as entries. */
export function env(text: string) {
  return text.split(' ').map((pair) => ({ name: pair.split('=')[0], value: pair.split('=')[1] }));
}

export function deployment(container: object, pod?: object) {
  const labels = { app: 'demo' };
  const spec = { containers: [{ name: 'app', image: 'example.com/app:1', ...container }], ...pod };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'demo' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

export function service(ports: object[], type = 'ClusterIP') {
  return { apiVersion: 'v1', kind: 'Service', metadata: { name: 'demo' }, spec: { type, ports } };
}
