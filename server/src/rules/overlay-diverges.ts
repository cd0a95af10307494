import type { Divergence } from '../kube/overlay';
import { quoted } from '../base/quote';
import type { Note } from '../base/span';
import type { Hazard, Rule } from './rule';

export const overlayDiverges: Rule = {
  code: 'overlay-diverges',
  explanation: {
    finds: 'A kustomize build that drops, corrupts or reorders an entry.',
    severity: 'error if the API server refuses the result; warning if something is lost; otherwise info',
    harm:
      'Any strategic merge patch on an object, even of one annotation, keeps only one of two entries that share a ' +
      "key. A patch's entry is ignored where the base repeats its key, or where only one side states a port's " +
      '`protocol`. Entries merge field by field, so `valueFrom` joins `value` instead of replacing it, and a port ' +
      'with a new number joins the old one. Patched entries move to the front, ahead of the variables that they ' +
      'name. kustomize prints no warning for any of these.',
    remedy:
      'Give each key once in the base and once in a patch, and state `protocol` on both sides. Set a field to `null` ' +
      'to drop it, and remove an entry with `$patch: delete`. To keep an order, list the earlier entry in the patch ' +
      'too, by `name` alone.',
  },
  *check({ resource: { source } }) {
    for (const divergence of source.divergences ?? []) {
      const { at, list, key, other } = divergence;
      const { note, related = [], ...wording } = describeDivergence(divergence);
      yield { at, list, key, related: [{ at: source.originOf(other), message: note }, ...related], ...wording };
    }
  },
};

type DivergenceWording = Pick<Hazard, 'severity' | 'message' | 'related' | 'fixes'> & {
  /** About the divergence's `other` side. */
  readonly note: string;
};
type DivergenceOfKind<Kind extends Divergence['kind']> = Extract<Divergence, { kind: Kind }>;

function describeDivergence(divergence: Divergence): DivergenceWording {
  const key = quoted(divergence.key);
  switch (divergence.kind) {
    case 'collapsed':
      return collapsed(divergence);
    case 'ignored':
      return ignored(divergence);
    case 'mixed':
      return mixed(divergence);
    case 'unresolved':
      return unresolved(divergence);
    case 'renumbered':
      return {
        severity: 'error',
        note: 'The port that stays.',
        message: ({ where }) =>
          `kustomize matches ports by number, so this adds a second port ${divergence.isNamed ? `named ${key}` : 'with no name'} beside the one on ` +
          `${where(divergence.other)}, which the API server refuses. To renumber it, also list the old number with \`$patch: delete\`.`,
      };
    case 'reordered':
      return {
        severity: 'info',
        note: 'This one ran first.',
        message: () =>
          `kustomize moves patched entries to the front, so init container ${key} now runs before ` +
          `${quoted(divergence.overtaken)}. To keep the order, list that one above it in this patch, by \`name\` alone.`,
      };
  }
}

function listNameOf({ list }: Divergence): string {
  return quoted(list.slice(list.lastIndexOf('.') + 1));
}

function collapsed(divergence: DivergenceOfKind<'collapsed'>): DivergenceWording {
  const { key, kept, patch, withoutProtocol: mapping, isIdentical } = divergence;
  const related: Note[] = patch ? [{ at: patch, message: 'This patch makes kustomize merge the two.' }] : [];
  const subject = `${quoted(key)} is in ${patch ? '' : "this patch's "}${listNameOf(divergence)} more than once`;
  const when = patch ? 'under any strategic merge patch ' : '';
  const step = mapping ? 'State `protocol` on each.' : 'Remove one, or give it a key of its own.';
  return {
    severity: isIdentical ? 'info' : 'warning',
    note: 'The other entry.',
    related,
    message: ({ where }) => `${subject}, and ${when}kustomize silently keeps only ${where(kept)}. ${step}`,
    fixes: () =>
      mapping
        ? [
            {
              title: 'State `protocol: TCP`',
              intents: [{ do: 'insert-pair', mapping, name: 'protocol', value: 'TCP' }],
            },
          ]
        : [],
  };
}

function ignored(divergence: DivergenceOfKind<'ignored'>): DivergenceWording {
  const entry = `this patch's entry for ${quoted(divergence.key)}`;
  const messages: Record<typeof divergence.cause, (other: string) => string> = {
    'repeated-in-base': (other) =>
      `kustomize ignores ${entry}, because the base repeats that key; ${other} wins. Remove the repeat from the base.`,
    'protocol-only-here': (other) =>
      `kustomize ignores ${entry}, because it states \`protocol\` and ${other} does not. State it on every port of the base and the patch.`,
    'protocol-only-there': (other) =>
      `kustomize ignores ${entry}, because ${other} states \`protocol\` and it does not. State it on every port of the base and the patch.`,
    replace: () =>
      `kustomize ignores ${entry}, because it has \`$patch: replace\`. Leave that out, and set each unwanted field to \`null\`.`,
    delete: (other) =>
      `kustomize drops ${entry}, because ${other} deletes the same key. Keep only this entry, and set each unwanted field to \`null\`.`,
  };
  return {
    severity: 'warning',
    note: divergence.cause === 'delete' ? 'Deleted here.' : 'The other entry.',
    message: ({ where }) => messages[divergence.cause](where(divergence.other)),
  };
}

function mixed({ key, other, added, inherited, holder: mapping }: DivergenceOfKind<'mixed'>): DivergenceWording {
  const cleared = quoted(`${inherited}: null`);
  return {
    severity: 'error',
    note: `${quoted(inherited)} comes from here.`,
    message: ({ where }) =>
      `${quoted(key)} is built with both ${quoted(added)} and the ${quoted(inherited)} of ${where(other)}, which the ` +
      `API server refuses. ${mapping ? `Add ${cleared} beside ${quoted(added)}` : `Remove ${quoted(inherited)} in this patch`}.`,
    fixes: () =>
      mapping
        ? [
            {
              title: `Add ${cleared}`,
              intents: [{ do: 'insert-pair', mapping, name: inherited, value: null }],
              isAutomatic: true,
            },
          ]
        : [],
  };
}

function unresolved({ key, other, isOwnName }: DivergenceOfKind<'unresolved'>): DivergenceWording {
  const use = quoted(`$(${key})`);
  return {
    severity: 'warning',
    note: `${quoted(key)} is set here.`,
    message: ({ where }) =>
      isOwnName
        ? `This entry replaces ${quoted(key)} of ${where(other)}, so ${use} cannot get that value. Write the whole value here.`
        : `kustomize moves patched entries to the front, so ${use} comes before ${where(other)} sets it, and does not ` +
          `get that value. List ${quoted(`- name: ${key}`)} above this entry in the patch.`,
  };
}
