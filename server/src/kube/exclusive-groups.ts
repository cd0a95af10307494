import { dataAt, listAt, textAt, type DataMap, type ScalarValue } from './data';

/** Fields of one mapping of which the API server accepts at most one. test/lab/exclusive-fields.test.ts tries each row. */
export interface ExclusiveGroup {
  /** The path of the mapping. It passes through lists, and `a|b` stands for either field. */
  readonly at: string;
  readonly members: readonly Member[];
  /** The values that count as not set. A null and an empty list always do, and `{}` never. */
  readonly blanks?: readonly ScalarValue[];
  /** True for a mapping in which the server accepts them all. */
  isExempt?(holder: DataMap, object: DataMap): boolean;
}

export interface Member {
  /** From the group's mapping. */
  readonly path: string;
  /** If present, the field counts only with one of these values. */
  readonly values?: readonly ScalarValue[];
  /** What the server puts there when the field is left out. */
  readonly byDefault?: ScalarValue;
}

function oneOf(at: string, paths: string, more?: Partial<ExclusiveGroup>): ExclusiveGroup {
  return { at, members: paths.split(' ').map((path) => ({ path })), ...more };
}

function notWith(at: string, path: string, other: Member, more?: Partial<ExclusiveGroup>): ExclusiveGroup {
  return { at, members: [other, { path }], ...more };
}

const blanks = ['', 0];
const typeIs = (...values: string[]): Member => ({ path: 'type', values });
const serviceTypeIs = (...values: string[]): Member => ({ ...typeIs(...values), byDefault: 'ClusterIP' });

// A source behind a feature gate, such as `image`, is left out: a server that has it off drops it, and accepts the rest.
const STORAGE =
  'awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker gcePersistentDisk glusterfs ' +
  'hostPath iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume';
export const VOLUME_STORAGE = ['local', ...STORAGE.split(' ')];
const POD_STORAGE = 'configMap downwardAPI emptyDir ephemeral gitRepo persistentVolumeClaim projected secret';

/** A StatefulSet puts its claim in the place of a volume of the same name. */
function isReplacedByClaim({ name }: DataMap, object: DataMap): boolean {
  return listAt(object, 'spec', 'volumeClaimTemplates').some((claim) => dataAt(claim, 'metadata', 'name') === name);
}

function inPod(pod: string): ExclusiveGroup[] {
  const container = `${pod}.containers|initContainers`;
  return [
    oneOf(`${container}.livenessProbe|readinessProbe|startupProbe`, 'exec grpc httpGet tcpSocket'),
    oneOf(`${container}.lifecycle.postStart|preStop`, 'exec httpGet sleep tcpSocket'),
    oneOf(`${container}.env`, 'value valueFrom', { blanks }),
    oneOf(`${container}.env.valueFrom`, 'configMapKeyRef fieldRef resourceFieldRef secretKeyRef'),
    oneOf(`${container}.envFrom`, 'configMapRef secretRef'),
    oneOf(`${container}.volumeMounts`, 'subPath subPathExpr', { blanks }),
    {
      at: `${container}.securityContext`,
      members: [
        { path: 'allowPrivilegeEscalation', values: [false] },
        { path: 'privileged', values: [true] },
      ],
    },
    ...[pod, container].map((owner) =>
      notWith(
        `${owner}.securityContext.seccompProfile|appArmorProfile`,
        'localhostProfile',
        typeIs('RuntimeDefault', 'Unconfined'),
      ),
    ),
    oneOf(`${pod}.volumes`, `${POD_STORAGE} ${STORAGE}`, { isExempt: isReplacedByClaim }),
    oneOf(`${pod}.volumes.projected.sources`, 'configMap downwardAPI secret serviceAccountToken'),
    oneOf(`${pod}.resourceClaims`, 'resourceClaimName resourceClaimTemplateName'),
  ];
}

const IN_TEMPLATE = inPod('spec.template.spec');
const IN_WEBHOOKS = [oneOf('webhooks.clientConfig', 'service url')];

const IN_DAEMON_SET: ExclusiveGroup = {
  at: 'spec.updateStrategy.rollingUpdate',
  members: [{ path: 'maxUnavailable', byDefault: 1 }, { path: 'maxSurge' }],
  blanks: [0, '0%'],
  isExempt: (_, object) => (textAt(object, 'spec', 'updateStrategy', 'type') || 'RollingUpdate') !== 'RollingUpdate',
};

const hasExternalIps = ({ externalIPs }: DataMap): boolean => Object.keys(externalIPs ?? []).length > 0;
const NOT_BALANCED = serviceTypeIs('ClusterIP', 'NodePort', 'ExternalName');

const IN_SERVICE = [
  notWith('spec', 'ports.nodePort', serviceTypeIs('ClusterIP'), { blanks }),
  notWith('spec', 'externalTrafficPolicy', serviceTypeIs('ClusterIP'), { blanks, isExempt: hasExternalIps }),
  notWith('spec', 'externalTrafficPolicy', typeIs('ExternalName'), { blanks }),
  notWith('spec', 'clusterIP', typeIs('ExternalName'), { blanks }),
  notWith('spec', 'loadBalancerSourceRanges', NOT_BALANCED),
  notWith('spec', 'loadBalancerClass', NOT_BALANCED),
  notWith('spec', 'allocateLoadBalancerNodePorts', NOT_BALANCED),
  { at: 'spec', members: [typeIs('NodePort', 'LoadBalancer'), { path: 'clusterIP', values: ['None'] }] },
];

/** By `apiVersion` and kind. A custom resource has none, whatever it looks like: only its controller knows. */
export const EXCLUSIVE_GROUPS: ReadonlyMap<string, readonly ExclusiveGroup[]> = new Map([
  ['v1 Pod', inPod('spec')],
  ['v1 PodTemplate', inPod('template.spec')],
  ['v1 ReplicationController', IN_TEMPLATE],
  // Here the server lets `flexVolume` pass beside about half of the others.
  ['v1 PersistentVolume', [oneOf('spec', VOLUME_STORAGE.join(' ').replace(' flexVolume', ''))]],
  ['v1 Service', IN_SERVICE],
  ['apps/v1 ReplicaSet', IN_TEMPLATE],
  ['apps/v1 Deployment', [...IN_TEMPLATE, notWith('spec.strategy', 'rollingUpdate', typeIs('Recreate'))]],
  ['apps/v1 StatefulSet', [...IN_TEMPLATE, notWith('spec.updateStrategy', 'rollingUpdate', typeIs('OnDelete'))]],
  ['apps/v1 DaemonSet', [...IN_TEMPLATE, IN_DAEMON_SET]],
  ['batch/v1 Job', IN_TEMPLATE],
  ['batch/v1 CronJob', inPod('spec.jobTemplate.spec.template.spec')],
  ['policy/v1 PodDisruptionBudget', [oneOf('spec', 'maxUnavailable minAvailable')]],
  [
    'autoscaling/v2 HorizontalPodAutoscaler',
    [
      oneOf('spec.metrics', 'containerResource external object pods resource'),
      oneOf('spec.metrics.resource|containerResource.target', 'averageUtilization averageValue'),
      oneOf('spec.metrics.external.target', 'averageValue value'),
    ],
  ],
  [
    'networking.k8s.io/v1 Ingress',
    ['spec.defaultBackend', 'spec.rules.http.paths.backend'].flatMap((backend) => [
      oneOf(backend, 'resource service'),
      oneOf(`${backend}.service.port`, 'name number', { blanks }),
    ]),
  ],
  [
    'networking.k8s.io/v1 NetworkPolicy',
    ['spec.ingress.from', 'spec.egress.to'].flatMap((peer) => [
      oneOf(peer, 'ipBlock namespaceSelector'),
      oneOf(peer, 'ipBlock podSelector'),
    ]),
  ],
  ['admissionregistration.k8s.io/v1 MutatingWebhookConfiguration', IN_WEBHOOKS],
  ['admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration', IN_WEBHOOKS],
]);
