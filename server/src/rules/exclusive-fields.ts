import { quoted } from '../base/quote';
import { findClashes, hasExclusiveFields, spellSteps, type Clash, type ClashingField } from '../kube/clashes';
import { labelOf, type Resource } from '../kube/resource';
import { fieldOf, stringAt, writtenChildren, type YamlNode } from '../syntax/yaml/tree';
import { dataOf } from './common/change';
import { findRemedy, mayBeHelm4, NULL_FOR_HELM_4, type Side } from './common/clash-remedy';
import { everywhere } from './common/repeats';
import { fieldAtSteps, nodeAtSteps } from './common/steps';
import type { Hazard, Rule, RuleInput } from './rule';

export const exclusiveFields: Rule = {
  code: 'exclusive-fields',
  explanation: {
    finds: 'Fields that exclude each other, together in one object.',
    severity: 'error; where only Helm 4 renders both, warning, error for `server-side` and info for the other methods',
    harm:
      'Helm and kustomize merge mappings key by key. So your `exec` probe joins the default `httpGet` instead of ' +
      'replacing it, `valueFrom` joins `value`, a claim joins `emptyDir`, and `type: Recreate` joins ' +
      '`rollingUpdate`. The API server refuses the result under every deploy method. An empty `{}` counts as set.',
    remedy:
      'Set the unwanted field to `null`, beside your own, in the values or the patch. For a default of a subchart, ' +
      "Helm 4 ignores a `null` in the parent chart's `values.yaml`: put it in a file that you pass with `-f`. A " +
      'client-side `kubectl apply` drops a `null` from the values inside an Application or a HelmRelease. Where ' +
      "the chart's template writes the field itself, only a switch of the chart or a post-renderer takes it out.",
    example: 'livenessProbe:\n  httpGet: { path: /healthz, port: 8080 }\n  exec:\n    command: [/bin/check]',
  },
  needsFinalObject: true,
  *check(input) {
    const { resource } = input;
    if (!hasExclusiveFields(resource)) return;
    for (const clash of findClashes(dataOf(resource))) {
      const hazard = isExplainedByOverlay(resource, clash) ? undefined : describeClash(input, clash);
      if (hazard) yield hazard;
    }
  },
};

function describeClash(input: RuleInput, clash: Clash): Hazard | undefined {
  const { resource, deploy } = input;
  const [own, other, ...more] = clash.fields
    .flatMap((field) => locate(input, field) ?? [])
    .sort((a, b) => b.layer.rank - a.layer.rank || b.pair.key.start - a.pair.key.start);
  if (!own) return undefined;
  const { key, subject } = nameHolder(resource, clash);
  const hazard = {
    at: own.node,
    severity: 'error',
    list: spellSteps(clash.steps),
    key,
    outcomes: everywhere('Refuses a new object'),
    related: [],
  } as const;
  const start = `${subject} has both ${quoted(own.label)} and`;
  if (!other) {
    const { name, label, blank } = clash.fields.find(({ steps }) => !steps)!;
    // With no selector it may be a patch, and the object that it is for may well state the field.
    if (!fieldOf(resource.root, 'spec', 'selector')) return undefined;
    const step = blank === undefined ? `Set ${quoted(name)}` : `Add ${quoted(`${name}: ${blank}`)}`;
    const message = `${start} the server's default ${quoted(label)}, which it refuses together. ${step}, or remove ${quoted(own.name)}.`;
    return { ...hazard, message: () => message };
  }

  const { origin, kind } = other.layer;
  const note = `${quoted(other.name)} ${kind === 'defaults' ? 'is a default, set' : 'is set'} here.`;
  const pair = { ...hazard, earlier: other.node, related: [{ at: origin, message: note }] };
  const theOther: Hazard['message'] = ({ where }) =>
    origin.file === own.layer.origin.file ? quoted(other.label) : `the ${quoted(other.label)} of ${where(other.node)}`;
  if (isGoneInHelm3(input, clash, other)) {
    const result = 'Helm 4 renders both, and is refused; Helm 3 heeds the `null`';
    const inHelm4 = deploy.method ? 'error' : 'warning';
    return {
      ...pair,
      severity: mayBeHelm4(deploy) ? inHelm4 : 'info',
      outcomes: everywhere(result),
      message: (words) =>
        `Under Helm 4, ${start} ${theOther(words)}, which the API server refuses. Unlike Helm 3, it ignores a ` +
        `\`null\` for a subchart in the parent's \`values.yaml\`: set ${quoted(`${other.name}: null`)} ${NULL_FOR_HELM_4}.`,
    };
  }
  const { text, fixes } = findRemedy(deploy, own, [other, ...more]);
  return {
    ...pair,
    message: (words) => `${start} ${theOther(words)}, which the API server refuses. ${text}`,
    fixes: () => fixes,
  };
}

/** A field stands where the user has most to say about it. */
function locate({ resource, layers }: RuleInput, field: ClashingField): Side | undefined {
  const written = field.steps && fieldAtSteps(resource.root, field.steps);
  if (!written) return undefined;
  const { key, value } = written.pair;
  const atKey = { node: key, layer: layers.layerOf(key, value) };
  const below = atKey.layer.kind === 'template' ? listScalars(value) : [];
  const places = [atKey, ...below.map((node) => ({ node, layer: layers.layerOf(node, value) }))];
  return { ...field, ...written, ...places.reduce((a, b) => (b.layer.rank > a.layer.rank ? b : a)) };
}

function listScalars(node: YamlNode): YamlNode[] {
  return node.kind === 'scalar' ? [node] : writtenChildren(node).flatMap(listScalars);
}

/** A variable, a volume or a mount goes by its name, and anything else by its field. */
function nameHolder(resource: Resource, { steps }: Clash): { key: string; subject: string } {
  const { root } = resource;
  const field = String(steps.findLast((step) => typeof step === 'string'));
  const depth = steps.findLastIndex((step) => typeof step === 'number');
  const name = depth < 0 ? undefined : stringAt(nodeAtSteps(root, steps.slice(0, depth + 1)), 'name');
  if (name === undefined) return { key: field, subject: quoted(field === 'spec' ? labelOf(resource) : field) };
  const isContainer = /containers$/i.test(String(steps[depth - 1]));
  if (isContainer) return { key: field, subject: `${quoted(field)} of container ${quoted(name)}` };
  return { key: name, subject: quoted(name) };
}

/** `overlay-diverges` reports a variable or a volume to which a patch adds a second source. */
function isExplainedByOverlay(resource: Resource, clash: Clash): boolean {
  return (resource.source.divergences ?? []).some(
    ({ kind, list, key }) =>
      kind === 'mixed' && spellSteps(clash.steps).startsWith(`${list}[`) && key === nameHolder(resource, clash).key,
  );
}

function isGoneInHelm3({ layers }: RuleInput, { steps }: Clash, other: Side): boolean {
  const object = other.layer.kind === 'defaults' ? layers.renderAsHelm3() : undefined;
  if (!object || !nodeAtSteps(object.root, steps)) return false;
  return !findClashes(dataOf(object)).some((clash) => spellSteps(clash.steps) === spellSteps(steps));
}
