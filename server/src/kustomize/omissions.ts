import type { Need, Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';

/** Why an input of a valid overlay cannot be used here. */
export interface Unavailable {
  /** A clause. */
  readonly cause: string;
  /** A sentence. */
  readonly remedy: string;
  /** True for a file that is kept out of the repository on purpose. A generator may do without it. */
  readonly isOptional?: true;
  readonly need?: Need;
  /** Where to say it, if not at the entry. */
  readonly at?: SourceSpan;
}

/** Why a remote source or a chart is not here, in the words of whatever looked for it. */
export function unavailableFor({ at, reason, need }: Problem): Unavailable {
  const [, cause = reason, remedy = ''] = /^(.*)\. ([A-Z].*)$/s.exec(reason) ?? [];
  return { cause: cause.replace(/^[A-Z]/, (first) => first.toLowerCase()), remedy, need, at };
}

export class NotAvailable extends Error {
  constructor(readonly why: Unavailable) {
    super(why.cause);
  }
}

/** An entry of a kustomization that is left out of the copy. */
export interface Omission extends Unavailable {
  readonly at: SourceSpan;
  /** What the entry would have done, and so how much of the remaining output is still what a deploy gets. */
  readonly effect: 'none' | 'fills-generator' | 'adds-objects' | 'changes-objects' | 'changes-build';
}

export const PIPE_THE_BUILD = 'To check it, pipe your own `kustomize build` to `mergelint check -`.';

export const UNAVAILABLE = {
  remote: { cause: 'the entry is remote, with a kind of URL that cannot be downloaded', remedy: PIPE_THE_BUILD },
  outside: { cause: 'the path leaves the workspace', remedy: PIPE_THE_BUILD },
  plugin: { cause: 'the entry runs a plugin', remedy: PIPE_THE_BUILD },
  builtConfiguration: { cause: 'the entry builds the configuration of a plugin', remedy: PIPE_THE_BUILD },
  template: { cause: 'a file is a template for another tool', remedy: 'Render it to check it.' },
  replacementSource: { cause: 'a replacement may read a part that is not available', remedy: PIPE_THE_BUILD },
} as const satisfies Record<string, Unavailable>;

export function effectOfField(field: string): Omission['effect'] {
  if (['resources', 'bases', 'generators'].includes(field)) return 'adds-objects';
  // These say where names, labels and images are, or only inspect the output. They add and remove no list entry.
  if (['crds', 'configurations', 'validators'].includes(field)) return 'none';
  // A schema says how every patch merges.
  return field === 'openapi' ? 'changes-build' : 'changes-objects';
}

export function reportOmissions(omissions: readonly Omission[], overlay: 'built' | 'not-built'): Problem[] {
  return omissions.flatMap(({ at, cause, remedy, effect, isOptional, need = 'overlay-part' }): Problem | [] => {
    if (effect === 'fills-generator') {
      const reason = `The overlay was built with an empty file for this entry: ${cause}.`;
      if (overlay === 'built')
        return isOptional
          ? { at, reason, kind: 'assumed', need }
          : { at, reason: `${reason} ${remedy}`, kind: 'out-of-reach', need };
      if (isOptional) return [];
    }
    const left = effect === 'changes-objects' ? 'this entry and the objects that it may change' : 'this entry';
    const outcome = overlay === 'built' ? `was checked without ${left}` : 'was not built';
    return { at, reason: `The overlay ${outcome}: ${cause}. ${remedy}`, kind: 'out-of-reach', need };
  });
}
