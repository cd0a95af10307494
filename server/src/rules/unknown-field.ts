import type { Severity } from '../base/codes';
import { groupBy } from '../base/group';
import { listed, quoted } from '../base/quote';
import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import { hasFormOf } from '../kube/schema/fields';
import { findStrayFields, pathOf, type StrayField } from '../kube/schema/stray-fields';
import { loadFieldTable } from '../kube/schema/tables';
import { pairOf, scalarAt, type Pair, type YamlNode } from '../syntax/yaml/tree';
import type { Fix, Hazard, Outcomes, Rule } from './rule';

export const unknownField: Rule = {
  code: 'unknown-field',
  explanation: {
    finds:
      'A field of a built-in kind that belongs one level up or down, or is a near miss of a real name. ' +
      "In an audit, any field that the cluster's own schema lacks.",
    severity:
      'error for kubectl and for `server-side`; else warning; info where `kubeVersion` is newer than mergelint knows',
    harm:
      'kubectl refuses the object, and so does server-side apply, which Helm 4 uses for the releases that it installs. ' +
      'Helm 3 warns, and stores the object without the field, so a release can run for years with no limits and then ' +
      'fail under Helm 4. `helm lint` passes it. Any other unknown name is left alone, since it may just be new.',
    remedy:
      'Move the field, or correct its name; it then takes effect. In a template, check the number after `nindent`. ' +
      'If your cluster is newer than mergelint and has this field, set `helm.kubeVersion` in `.mergelint.yaml`.',
    example: 'resources:\nlimits:\n  memory: 256Mi',
  },
  needsFinalObject: true,
  *check({ resource, schema, deploy, live }) {
    // What a cluster has accepted is real there.
    if (schema.isCustom || live) return;
    const table = loadFieldTable();
    const isClusterNewer = Number(/^v?1\.(\d+)/.exec(deploy.kubeVersion ?? '')?.[1]) > table.newestMinor;
    // Fields that slipped together are moved together.
    const alike = groupBy(
      findStrayFields(table, resource),
      (stray) => `${pathOf(stray.owner)} ${describePlace(stray)}`,
    );
    for (const group of alike.values()) {
      for (const stray of group) {
        const { owner, pair } = stray;
        const { severity, effect } = isClusterNewer ? ifNotNew(table.newestMinor) : findEffect(deploy, pair);
        yield {
          ...placeStray(resource, stray),
          severity,
          list: pathOf(owner),
          key: pair.name,
          message: () =>
            `${quoted(pair.name)} is not a field of ${owner.type.name}; ${describePlace(stray)}. ${effect}`,
          outcomes: describeOutcomes(pair),
          fixes: () => [...respell(stray), ...move(group)],
        };
      }
    }
  },
};

interface Effect {
  readonly severity: Severity;
  readonly effect: string;
}

function ifNotNew(minor: number): Effect {
  return { severity: 'info', effect: `That holds up to Kubernetes 1.${minor}, and yours is newer.` };
}

function findEffect({ tool, method }: Deploy, { value }: Pair): Effect {
  const error = (effect: string): Effect => ({ severity: 'error', effect });
  const warning = (effect: string): Effect => ({ severity: 'warning', effect });
  if (method === 'server-side') return error('Server-side apply refuses the object.');
  if (tool === 'helm' || tool === 'flux-helm') {
    return warning(method ? 'A client-side Helm deploy drops it.' : 'Helm 3 drops it, and Helm 4 refuses the release.');
  }
  // Releases of Argo CD differ in how strictly they validate.
  if (tool) return warning('The sync drops it, or refuses the object.');
  return isNull(value) && method !== 'replace'
    ? warning('`kubectl apply` drops it while it is empty, and server-side apply refuses the object.')
    : error('kubectl refuses the object.');
}

function describeOutcomes({ value }: Pair): Outcomes {
  const split = 'kubectl refuses the object; Helm drops the field';
  return {
    'client-side': isNull(value) ? 'Drops the field' : split,
    'server-side': 'Refuses the object',
    replace: split,
  };
}

function describePlace({ owner, pair, correction }: StrayField): string {
  if (correction.kind === 'spelling') return `the name is ${quoted(correction.name)}`;
  const [field, inner] = correction.path;
  const isList = correction.base.type.fields.get(field ?? '')?.form === 'list';
  const holder = `${isList ? 'an entry of ' : ''}${quoted(field ?? '')}`;
  if (field === undefined && pair.name === owner.holder?.name) return 'it is nested in another of that name';
  if (field === undefined) return `it belongs one level up, beside ${quoted(owner.holder?.name ?? '')}`;
  if (inner !== undefined) return `it belongs in the ${quoted(inner)} of ${holder}`;
  return correction.base === owner
    ? `it belongs one level down, in ${holder}`
    : `it belongs in the ${holder} of ${correction.base.type.name}`;
}

/** Where an action was to fill an empty field and printed beside it, the fault is the template's and not the value's. */
function placeStray({ source }: Resource, { owner, pair, correction }: StrayField): Pick<Hazard, 'at' | 'related'> {
  const written = source.originOf(pair.key);
  const { via } = written;
  if (!via) return { at: pair.key, related: [] };
  const printed = { at: via, message: 'The template prints it here.' };
  const isBelow = correction.kind === 'move' && correction.base === owner;
  const empty = isBelow ? pairOf(owner.mapping, correction.path[0] ?? '') : undefined;
  if (!empty || !isNull(empty.value) || source.originOf(empty.key).file !== via.file)
    return { at: pair.key, related: [printed] };
  return {
    at: empty.key,
    related: [
      { at: via, message: 'This does not indent it far enough.' },
      { at: written, message: 'The field comes from here.' },
    ],
  };
}

function respell({ owner, pair, correction }: StrayField): Fix[] {
  if (correction.kind !== 'spelling' || pair.key.kind !== 'scalar') return [];
  const { name, field } = correction;
  if (pairOf(owner.mapping, name) || !hasFormOf(field, pair.value)) return [];
  return [{ title: `Change to ${quoted(name)}`, intents: [{ do: 'set', scalar: pair.key, value: name }] }];
}

function move(group: readonly [StrayField, ...StrayField[]]): Fix[] {
  const [{ owner, correction }] = group;
  if (correction.kind !== 'move') return [];
  const pairs = group.map(({ pair }) => pair);
  let [mapping, under]: [YamlNode | undefined, string | undefined] = [correction.base.mapping, undefined];
  let title = 'one level up';
  for (const name of correction.path) {
    const value: YamlNode | undefined = pairOf(mapping, name)?.value;
    // Of several entries, nothing tells which one is meant.
    if (under !== undefined || (value?.kind === 'sequence' && value.items.length !== 1)) return [];
    if (value && !isNull(value)) mapping = value.kind === 'sequence' ? value.items[0] : value;
    else if (correction.base.type.fields.get(name)?.form === 'list') return [];
    else under = name;
    title = `into ${quoted(name)}`;
  }
  if (mapping?.kind !== 'mapping' || (under === undefined && pairs.some(({ name }) => pairOf(mapping, name))))
    return [];
  return [
    {
      title: `Move ${listed(pairs.map(({ name }) => quoted(name)))} ${title}`,
      intents: [
        ...pairs.map((pair) => ({ do: 'remove-pair' as const, mapping: owner.mapping, pair })),
        { do: 'copy-pairs', from: owner.mapping, pairs, mapping, under, isMove: true },
      ],
    },
  ];
}

function isNull(node: YamlNode): boolean {
  return node.kind === 'scalar' && scalarAt(node) === undefined;
}
