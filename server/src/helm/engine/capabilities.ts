import { UsageError } from '../../base/problem';
import { fixed, methodsOf, string } from '../functions/signature';
import { dictOf, stringList, Struct } from '../go/value';
import { parseVersion, type SemanticVersion } from '../go/version';
import type { HelmRequest } from '../request';

/** What `helm template` of Helm 4.2 reports. */
const DEFAULT_KUBE_VERSION = 'v1.36.0';
const HELM_VERSION = {
  Version: 'v4.2.0',
  GitCommit: '',
  GitTreeState: 'clean',
  GoVersion: 'go1.26.3',
  KubeClientVersion: 'v1.36',
};
const GROUP_VERSIONS = [
  'admissionregistration.k8s.io v1 v1alpha1 v1beta1',
  'internal.apiserver.k8s.io v1alpha1',
  'apps v1 v1beta1 v1beta2',
  'authentication.k8s.io v1 v1alpha1 v1beta1',
  'authorization.k8s.io v1 v1beta1',
  'autoscaling v1 v2',
  'batch v1 v1beta1',
  'certificates.k8s.io v1 v1beta1 v1alpha1',
  'coordination.k8s.io v1alpha2 v1beta1 v1',
  'discovery.k8s.io v1 v1beta1',
  'events.k8s.io v1 v1beta1',
  'extensions v1beta1',
  'flowcontrol.apiserver.k8s.io v1 v1beta1 v1beta2 v1beta3',
  'networking.k8s.io v1 v1beta1',
  'node.k8s.io v1 v1alpha1 v1beta1',
  'policy v1 v1beta1',
  'rbac.authorization.k8s.io v1 v1beta1 v1alpha1',
  'resource.k8s.io v1 v1beta2 v1beta1 v1alpha3',
  'scheduling.k8s.io v1alpha2 v1beta1 v1',
  'storage.k8s.io v1beta1 v1 v1alpha1',
  'storagemigration.k8s.io v1beta1',
  'apiextensions.k8s.io v1beta1 v1',
];
const BUILT_IN_VERSIONS = GROUP_VERSIONS.map((line) => line.split(' ')).flatMap(([group, ...versions]) =>
  versions.map((name) => `${group}/${name}`),
);

/** `text` is as given and `plain` has no suffix; both start with `v`. Throws `UsageError`. */
export function kubeVersionOf({ kubeVersion = DEFAULT_KUBE_VERSION }: HelmRequest): {
  text: string;
  plain: string;
  version: SemanticVersion;
} {
  // Providers add suffixes, as in `1.29+` and `1.29.3-gke.1`.
  const numbers = /^v?(\d+(\.\d+){0,2})(?![\d.])/.exec(kubeVersion)?.[1] ?? '';
  const version = parseVersion(numbers);
  if (!version) throw new UsageError('The Kubernetes version is not valid. Write it as 1.34 or v1.34.2.');
  return { text: kubeVersion.replace(/^v?/, 'v'), plain: `v${numbers}`, version };
}

/** `.Capabilities`. */
export function buildCapabilities(request: HelmRequest): Struct {
  const { text, plain, version } = kubeVersionOf(request);
  const apiVersions = ['v1', ...BUILT_IN_VERSIONS, ...(request.apiVersions ?? [])];

  const fields = dictOf({
    KubeVersion: new Struct(
      {
        name: 'common.KubeVersion',
        methods: methodsOf({ GitVersion: fixed([], () => text), String: fixed([], () => plain) }),
      },
      dictOf({ Version: text, Major: String(version.major), Minor: String(version.minor) }),
      plain,
    ),
    APIVersions: stringList(apiVersions, {
      name: 'common.VersionSet',
      methods: methodsOf({ Has: fixed([string], (name) => apiVersions.includes(name)) }),
    }),
    HelmVersion: new Struct({ name: 'version.BuildInfo' }, dictOf(HELM_VERSION)),
  });
  return new Struct({ name: '*common.Capabilities' }, fields);
}
