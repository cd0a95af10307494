import { basename } from 'pathe';

/** Top-level keys by which Compose, CI pipelines, CloudFormation and OpenAPI files give themselves away. */
const OTHER_TOOLS = [
  ['jobs', 'true'], // `on`, as YAML 1.1 reads it
  ['jobs', 'on'],
  ['jobs', 'workflows'],
  ['steps'],
  ['stages'],
  ['runs'],
  ['Resources'],
  ['openapi'],
  ['swagger'],
];

const OTHER_TOOL_PATHS = /(^|\/)(docker-)?compose[^/]*$|\/\.(github|gitlab|circleci)\//;

/** The same for the files that often stand near a chart. */
const CHART_TOOLS = [
  ['suite', 'tests'], // helm-unittest
  ['tests', 'templates'],
  ['chart-dirs'], // chart-testing
  ['chart-repos'],
  ['target-branch'],
  ['repositoryID'], // Artifact Hub
  ['displayName', 'createdAt'],
  ['questions'], // Rancher
  ['releases'], // helmfile
  ['helmfiles'],
  ['version', 'services'], // Compose
  ['version', 'tasks'], // Task
  ['pipelines'], // Bitbucket
  ['trigger', 'pool'], // Azure
  ['version', 'phases'], // CodeBuild
];

const CHART_TOOL_NAMES =
  /^\.|^(Chart|requirements|kustomization|helmfile|helmwave|skaffold|devspace|werf|garden|fleet|ct|cr|lintconf|chartpress|artifacthub-\w+|action|cloudbuild|codecov|mkdocs|Pulumi|Taskfile)\./;

/** Keys that `helm create` writes, or that most public charts have. */
const USUAL_KEYS =
  /^(replicaCount|(full)?nameOverride|imagePullSecrets|serviceAccount|pod(Annotations|Labels|SecurityContext)|ingress|autoscaling|persistence|extra[A-Z]\w+|nodeSelector|tolerations|affinity|global|image|service|resources)$/;

/** Nearly any file may have these. */
const PLAIN_KEYS = /^(name|version|description|type|kind|apiVersion|metadata|spec)$/;

export function belongsToOtherTool(file: string, keys: readonly string[]): boolean {
  return OTHER_TOOL_PATHS.test(file) || hasAll(OTHER_TOOLS, keys);
}

function isNamedAsValues(file: string): boolean {
  return /values/i.test(basename(file));
}

/** Whether nothing shows that a file is something else. */
export function mayBeValues(file: string, keys: readonly string[]): boolean {
  if (keys.length === 0 || keys.includes('sops') || OTHER_TOOL_PATHS.test(file)) return false;
  const signatures = [...OTHER_TOOLS, ...CHART_TOOLS];
  // A chart may well have one such key.
  if (isNamedAsValues(file))
    return !hasAll(
      signatures.filter(({ length }) => length > 1),
      keys,
    );
  return !hasAll(signatures, keys) && !CHART_TOOL_NAMES.test(basename(file));
}

/** Whether a file's keys are those of a chart. Real values also hold anchors, and keys that the chart has dropped. */
export function fitsChart(file: string, keys: readonly string[], known: ReadonlySet<string>): boolean {
  const counted = keys.filter((key) => known.has(key) || !/^(x-|[._])/.test(key));
  const shared = counted.filter((key) => known.has(key));
  const isEnough = 2 * shared.length + (isNamedAsValues(file) ? 1 : 0) > counted.length;
  return isEnough && shared.some((key) => !PLAIN_KEYS.test(key));
}

/** With no chart to compare with. */
export function looksLikeValues(file: string, keys: readonly string[]): boolean {
  const usual = keys.filter((key) => USUAL_KEYS.test(key));
  return (
    isNamedAsValues(file) ||
    /\/values\/[^/]+$/.test(file) ||
    usual.length > 1 ||
    /(^|,)(extra|replicaC)/.test(usual.join())
  );
}

function hasAll(signatures: readonly (readonly string[])[], keys: readonly string[]): boolean {
  return signatures.some((signature) => signature.every((key) => keys.includes(key)));
}
