import { dataAt, isMap, listAt, type Data, type DataMap } from '../../kube/data';
import type { Shape } from '../../kube/shape';
import { isSame } from '../entries';
import { isExposed } from './service';

/** For each path inside a type, the fields that get a value. A path passes through lists. */
type Defaults = Readonly<Record<string, DataMap>>;

const FILE_MODE = { defaultMode: 0o644 };

function fieldSelectorsAt(path: string): Defaults {
  return { [`${path}.fieldRef`]: { apiVersion: 'v1' }, [`${path}.resourceFieldRef`]: { divisor: '0' } };
}

function webhook(extra?: DataMap): Defaults {
  const own = { failurePolicy: 'Fail', matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} };
  return { '': { ...own, timeoutSeconds: 10, ...extra }, rules: { scope: '*' }, 'clientConfig.service': { port: 443 } };
}

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];
const PROBE_TIMES = { failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1 };

/** These keep a handler alive when server-side apply is given a null for it. */
function handlersAt(...paths: readonly string[]): Defaults {
  return Object.fromEntries(
    paths.flatMap((path): [string, DataMap][] => [
      [`${path}.httpGet`, { path: '/', scheme: 'HTTP' }],
      [`${path}.grpc`, { service: '' }],
    ]),
  );
}

/** What the server fills into the entries of keyed lists without saying so in its OpenAPI. */
const UNPUBLISHED = new Map<string | undefined, Defaults>([
  ['CSINodeDriver', { '': { topologyKeys: null } }],
  [
    'Container',
    {
      ...handlersAt(...PROBES, 'lifecycle.postStart', 'lifecycle.preStop'),
      ...Object.fromEntries(PROBES.map((probe) => [probe, PROBE_TIMES])),
    },
  ],
  ['EnvVar', fieldSelectorsAt('valueFrom')],
  ['MutatingWebhook', webhook({ reinvocationPolicy: 'Never' })],
  ['ValidatingWebhook', webhook()],
  [
    'Volume',
    {
      configMap: FILE_MODE,
      secret: FILE_MODE,
      downwardAPI: FILE_MODE,
      projected: FILE_MODE,
      hostPath: { type: '' },
      azureDisk: { readOnly: false },
      'ephemeral.volumeClaimTemplate': { metadata: {} },
      'ephemeral.volumeClaimTemplate.spec': { volumeMode: 'Filesystem' },
      'projected.sources.serviceAccountToken': { expirationSeconds: 3600 },
      ...fieldSelectorsAt('downwardAPI.items'),
      ...fieldSelectorsAt('projected.sources.downwardAPI.items'),
    },
  ],
  // The rest are in no entry. A default makes a conflict for server-side apply, most of all in a value that it compares whole.
  ['DeploymentSpec', { '': { replicas: 1 } }],
  ['TypedLocalObjectReference', { '': { apiGroup: null } }],
  ['EndpointSlice', { endpoints: { conditions: {} }, ports: { name: '', protocol: 'TCP' } }],
  [
    'MatchResources',
    {
      '': { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} },
      resourceRules: { scope: '*' },
      excludeResourceRules: { scope: '*' },
    },
  ],
  [
    'StatefulSetSpec',
    {
      '': { replicas: 1 },
      volumeClaimTemplates: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: {} },
      'volumeClaimTemplates.spec': { volumeMode: 'Filesystem' },
      'volumeClaimTemplates.status': { phase: 'Pending' },
    },
  ],
]);

/** Where each workload has its strategy, and the `rollingUpdate` that the server gives it. */
const STRATEGIES = new Map<string | undefined, [field: string, rollingUpdate: DataMap]>([
  ['DaemonSetSpec', ['updateStrategy', { maxSurge: 0, maxUnavailable: 1 }]],
  ['DeploymentSpec', ['strategy', { maxSurge: '25%', maxUnavailable: '25%' }]],
  ['StatefulSetSpec', ['updateStrategy', { partition: 0 }]],
]);

type Default = [holder: DataMap, name: string, value: Data];

/** Fills in the defaults of one mapping, in place. */
export function addDefaults(map: DataMap, shape: Shape, isCustom: boolean): void {
  for (const [holder, name, value] of listDefaults(map, shape, isCustom)) holder[name] ??= structuredClone(value);
}

/** Takes out, in place, each value that the server would have filled in anyway. */
export function removeDefaults(map: DataMap, shape: Shape, isCustom: boolean): void {
  for (const [holder, name, value] of listDefaults(map, shape, isCustom))
    if (isSame(holder[name], value)) delete holder[name];
}

function* listDefaults(map: DataMap, shape: Shape, isCustom: boolean): Generator<Default> {
  for (const [name, value] of Object.entries(shape.defaults ?? {})) yield [map, name, value];
  if (isCustom) return;
  for (const [path, fields] of Object.entries(UNPUBLISHED.get(shape.type) ?? {})) {
    for (const holder of mapsAt(map, path))
      for (const [name, value] of Object.entries(fields)) yield [holder, name, value];
  }
  yield* listStrategyDefaults(map, shape);
  if (shape.type === 'ServiceSpec') {
    yield [map, 'type', 'ClusterIP'];
    if (isExposed(map)) yield [map, 'externalTrafficPolicy', 'Cluster'];
    if (map.type === 'LoadBalancer') yield [map, 'allocateLoadBalancerNodePorts', true];
  }
  if (shape.type === 'ServicePort' && map.port !== undefined) yield [map, 'targetPort', map.port];
  if (shape.type === 'Volume' && Object.keys(map).every((name) => name === 'name')) yield [map, 'emptyDir', {}];
  // Only in a Pod itself: a template keeps its ports as they are.
  if (shape.type === 'Pod' && dataAt(map, 'spec', 'hostNetwork') === true) {
    for (const port of [...mapsAt(map, 'spec.containers.ports'), ...mapsAt(map, 'spec.initContainers.ports')]) {
      if (port.containerPort !== undefined) yield [port, 'hostPort', port.containerPort];
    }
  }
}

/** A whole mapping comes before its fields, so that it is also taken out whole. */
function* listStrategyDefaults(spec: DataMap, { type }: Shape): Generator<Default> {
  const [field, rollingUpdate] = STRATEGIES.get(type) ?? [];
  if (!field || !rollingUpdate) return;
  yield [spec, field, { type: 'RollingUpdate', rollingUpdate }];
  const strategy = spec[field];
  if (!isMap(strategy) || (strategy.type ?? 'RollingUpdate') !== 'RollingUpdate') return;
  // A StatefulSet that names its type gets none.
  if (type !== 'StatefulSetSpec' || strategy.type === undefined) yield [strategy, 'rollingUpdate', rollingUpdate];
  if (type !== 'StatefulSetSpec' || strategy.rollingUpdate) yield [strategy, 'type', 'RollingUpdate'];
  for (const holder of mapsAt(strategy, 'rollingUpdate'))
    for (const [name, value] of Object.entries(rollingUpdate)) yield [holder, name, value];
}

function mapsAt(map: DataMap, path: string): DataMap[] {
  let maps = [map];
  for (const name of path ? path.split('.') : []) {
    maps = maps.flatMap((parent) => [dataAt(parent, name), ...listAt(parent, name)].filter(isMap));
  }
  return maps;
}
