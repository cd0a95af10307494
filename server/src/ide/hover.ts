import { DEPLOY_METHODS, type Deploy } from '../kube/deploy';
import type { Entry, KeyedList } from '../kube/lists';
import { overridingMappings } from '../rules/common/mappings';
import { RULES } from '../rules/registry';
import type { Outcomes } from '../rules/rule';
import { fieldOf, type Mapping, type Pair, type YamlNode } from '../syntax/yaml/tree';
import { messageAsMarkdown } from '../base/markdown';
import { quoted } from '../base/quote';
import { touches, type SourceSpan } from '../base/span';
import { areFixesSlow, fixesIn } from './file-fixes';
import type { Finding } from '../check/finding';
import { traceFinding } from '../check/fix/fixes';
import { untilSaved } from './session/presentation';
import { textOf } from '../deployment/context';
import { listsOf, type Rendering } from '../deployment/rendering';
import type { FileView } from './session/session';
import { describeValueAt } from './values/hover';

export interface HoverText {
  readonly at: SourceSpan;
  readonly markdown: string;
}

const METHOD_NAMES = {
  'client-side': '`kubectl apply`, Helm 3, Helm 4 on a Helm 3 release',
  'server-side': 'Server-side apply, Helm 4 on its own releases',
  replace: '`kubectl replace`',
} as const;

/**
 * Explains the finding at an offset, or else the keyed list, the key, the `<<` or the value. The editor shows a finding's
 * message itself, and a hover scrolls after about a dozen lines, so nothing else is said beside one.
 */
export async function hoverAt(view: FileView, offset: number): Promise<HoverText | undefined> {
  const finding = view.findings.find(({ at, problem }) => !problem && touches(at, offset));
  const advice = finding && (await findingSection(view, finding));
  // A finding about a merged key sits on `<<`, which needs its own explanation first.
  const isOnMerge = textOf(view.context, view.file)
    .slice(Math.max(0, offset - 2), offset + 2)
    .includes('<<');
  if (finding && advice) return (isOnMerge && subjectAt(view, offset)) || { at: finding.at, markdown: advice };
  const subjects = [subjectAt(view, offset), await describeValueAt(view, offset)].filter((each) => each !== undefined);
  const [first] = subjects;
  return first && { at: first.at, markdown: subjects.map(({ markdown }) => markdown).join('\n\n---\n\n') };
}

function subjectAt({ file, inspections, findings }: FileView, offset: number): HoverText | undefined {
  for (const rendering of inspections.flatMap(({ renderings }) => renderings)) {
    for (const resource of rendering.resources) {
      const spanAt = (node: YamlNode): SourceSpan | undefined => {
        const origin = resource.source.originOf(node);
        return origin.precision !== 'unknown' && origin.file === file && touches(origin, offset) ? origin : undefined;
      };
      if (rendering.from.kind === 'file' && !spanAt(resource.root)) continue;
      for (const list of listsOf(rendering, resource)) {
        const onField = spanAt(list.field.key);
        if (onField) return { at: onField, markdown: listSection(rendering, list) };
        for (const entry of list.entries) {
          const onKey = keyNodesOf(list, entry).map(spanAt).find(Boolean);
          if (!onKey) continue;
          const isMishandled = findings.some(
            ({ baseline, list: path, key }) => baseline && path === list.path && key === entry.key,
          );
          return { at: onKey, markdown: entrySection(rendering, list, entry, { isMishandled }) };
        }
      }
      for (const { mapping } of overridingMappings(resource.root)) {
        for (const merge of mapping.written) {
          const onMerge = merge.isMerge && spanAt(merge.key);
          if (onMerge) return { at: onMerge, markdown: mergeSection(mapping, merge) };
        }
      }
    }
  }
  return undefined;
}

/** The names and values of an entry's key fields, where the entry itself spells them out. */
function keyNodesOf({ keys }: KeyedList, { node, keyNode }: Entry): YamlNode[] {
  if (node.kind !== 'mapping' || node.aliasOf) return [keyNode];
  return node.written.filter(({ name }) => keys.mapKeys.includes(name)).flatMap(({ key, value }) => [value, key]);
}

/** With no chart, a list is known only by its shape. */
function provisoOf({ from }: Rendering): string {
  return from.kind === 'values' ? ', if the chart passes it on' : '';
}

function listSection(rendering: Rendering, list: KeyedList): string {
  const title = `**${quoted(list.field.name)}** is a keyed list${provisoOf(rendering)}.`;
  return [title, matchingOf(list), followsFrom(list)].join('\n\n');
}

/** The deploy can mishandle an entry with a key of its own, where the old version had a twin. */
function entrySection(rendering: Rendering, list: KeyedList, entry: Entry, { isMishandled = false }): string {
  const { mapKeys, patchKey } = list.keys;
  const parts = mapKeys.map((name, index) => {
    const isDefault = fieldOf(entry.node, name) === undefined;
    return `${quoted(`${name}: ${entry.keyValues[index]}`)}${isDefault ? ' (the default)' : ''}`;
  });
  const title = `**Merge key** in ${quoted(list.field.name)}${provisoOf(rendering)}: ${parts.join(', ') || quoted(entry.key)}.`;
  const isShared = list.entries.some(
    (other) => other !== entry && (patchKey ? other.key === entry.key : other.identity === entry.identity),
  );
  if (isShared || isMishandled) return `${title} ${matchingOf(list)}`;
  const effect = list.keys.isEmbedded
    ? ''
    : ', so every deploy method finds this one. Changing the key replaces the entry';
  return `${title} ${matchingOf(list)}\n\nNo other entry here has this key${effect}.`;
}

function matchingOf({ keys: { mapKeys, patchKey, patchMerges, isEmbedded } }: KeyedList): string {
  const serverSide = mapKeys.map(quoted).join(' and ') || 'value';
  if (isEmbedded)
    return `Unless its CRD keys it, the custom resource stores this list as it is written. In the pod, entries are matched by ${serverSide}.`;
  if (!patchMerges)
    return `Server-side apply matches entries by ${serverSide}; \`kubectl apply\` and Helm 3 replace the whole list.`;
  const clientSide = patchKey ? quoted(patchKey) : 'value';
  if (clientSide === serverSide)
    return `Client-side and server-side apply both match entries by ${serverSide}; a replace overwrites the list.`;
  return `\`kubectl apply\` and Helm 3 match entries by ${clientSide} alone, server-side apply by ${serverSide}; a replace overwrites the list.`;
}

function followsFrom({ keys: { repeatRefusedBy, patchMerges, isEmbedded, mapKeys, patchKey } }: KeyedList): string {
  if (isEmbedded) return 'What a repeated key does is up to its controller.';
  const refuser = repeatRefusedBy === 'all' ? 'The API server' : 'Server-side apply';
  const shared = mapKeys.length > 1 && patchKey ? `share ${quoted(patchKey)}` : 'share one';
  const patch = patchMerges ? `Where two entries ${shared}, a client-side deploy can lose or edit the wrong one.` : '';
  return `${refuser} refuses a repeated key. ${patch}`.trim();
}

const MOST_KEYS_NAMED = 8;

function mergeSection(mapping: Mapping, merge: Pair): string {
  const sources = merge.value.kind === 'sequence' ? merge.value.items : [merge.value];
  const merged = new Set(
    sources.flatMap((source) => (source.kind === 'mapping' ? source.pairs.map(({ name }) => name) : [])),
  );
  const position = mapping.written.indexOf(merge);
  const clashes = (pairs: readonly Pair[]): string =>
    pairs
      .filter(({ name }) => merged.has(name))
      .slice(0, MOST_KEYS_NAMED)
      .map(({ name }) => quoted(name))
      .join(', ');
  const [above, below] = [clashes(mapping.written.slice(0, position)), clashes(mapping.written.slice(position + 1))];
  return [
    "**`<<`** is YAML's own merge key, and has nothing to do with how Kubernetes merges lists. It copies the keys of " +
      'another mapping into this one; a list is replaced whole, never joined.',
    'In kubectl and Helm whatever comes later wins: a key below `<<` beats the merged value, and a key above it loses.',
    ...(above ? [`Here the merged value wins for ${above}.`] : []),
    ...(below ? [`Here your own value wins for ${below}.`] : []),
  ].join('\n\n');
}

/** The remedy, and then what each deploy method does. Empty where the message says it all. */
async function findingSection(view: FileView, finding: Finding): Promise<string> {
  const { code, rollout } = finding;
  if (code === 'deploy-diverges' || code === 'deploy-rejected') return messageAsMarkdown(rollout?.caveat ?? '');
  const inspection = view.inspections.find(({ job }) => job.deployment.id === finding.foundBy);
  const evidence = inspection && traceFinding(inspection, finding)?.evidence;
  const { harm, remedy } = RULES[code].explanation;
  const outcomes = evidence?.hazard.outcomes;
  const ofFix = rollout || areFixesSlow(view, finding) ? undefined : (await fixesIn(view, finding))[0]?.rollout;
  const step = rollout ?? (ofFix && !view.isSaved ? untilSaved(ofFix) : ofFix);
  const lead = rollout
    ? '**To change it safely:**'
    : `**Already deployed?** A plain deploy of the fix goes wrong.${view.isSaved ? ' Save the fix first.' : ''}`;
  return [
    step ? `${lead} ${messageAsMarkdown(step.text)}` : firstSentence(remedy),
    outcomes ? listOutcomes(outcomes, evidence.deploy) : firstSentence(harm),
  ].join('\n\n');
}

/** The rule's page, which the finding's code links to, has the rest. */
function firstSentence(paragraph: string): string {
  return paragraph.replace(/(?<=\.) [A-Z`].*/s, '');
}

function listOutcomes(outcomes: Outcomes, { method }: Deploy): string {
  if (new Set(Object.values(outcomes)).size === 1) return `Every deploy method: ${outcomes.replace}`;
  const lines = DEPLOY_METHODS.map(
    (each) => `${METHOD_NAMES[each]}${each === method ? ' **(yours)**' : ''}: ${outcomes[each]}`,
  );
  return lines.join('  \n');
}
