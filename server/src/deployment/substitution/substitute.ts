import type { Problem } from '../../base/problem';
import { firstFew, listed, quoted } from '../../base/quote';
import { addTo } from '../../base/group';
import { resourcesIn, type Resource, type TracedDocument } from '../../kube/resource';
import { stringAt } from '../../syntax/yaml/tree';
import type { Context } from '../context';
import type { Declaration, Substitution, UnknownSource } from '../deployment';
import type { Rendering } from '../rendering';
import { substituteDocument, type Variables } from './document';

const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
const MOST_NAMED = 3;

/** Flux's `postBuild`. The problems are about the variables that were used, and are not known. */
export function substitute(
  context: Context,
  { transforms }: Declaration,
  renderings: readonly Rendering[],
): { renderings: readonly Rendering[]; problems: Problem[] } {
  const substitution = transforms.find((transform) => transform.kind === 'substitution');
  if (!substitution) return { renderings, problems: [] };
  const missed = new Map<UnknownSource, string[]>();
  const variables = readVariables(substitution, (from, name) => addTo(missed, from, name));
  const substituted = renderings.map((rendering) => substituteRendering(context, variables, rendering));
  return { renderings: substituted, problems: [...missed].map(([from, names]) => notKnown(from, names)) };
}

function readVariables(
  { variables, others, unset }: Substitution,
  onUnknown: (from: UnknownSource, name: string) => void,
): Variables {
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  return {
    lookUp(name, hasDefault) {
      const from = others ?? (hasDefault ? undefined : unset);
      const { text, unknowns = [], unknownIn } = byName.get(name) ?? { text: from ? undefined : '', unknownIn: from };
      if (unknownIn) onUnknown(unknownIn, name);
      return text === undefined ? undefined : { text, unknowns };
    },
    noteOn(name) {
      const at = byName.get(name)?.at;
      return at && { at, message: `The variable ${quoted(name)} is set here.` };
    },
  };
}

function substituteRendering({ documents }: Context, variables: Variables, rendering: Rendering): Rendering {
  const { from, resources } = rendering;
  const isOff = ({ root }: Resource): boolean =>
    ['labels', 'annotations'].some((field) => stringAt(root, 'metadata', field, SWITCH) === 'disabled');
  const holding = resources.filter((resource) => resource.source.document.text.includes('$') && !isOff(resource));
  if (from.kind === 'values' || holding.length === 0) return rendering;
  const results = new Map(
    [...new Set(holding.map(({ source }) => source))]
      .filter(({ document }) => document.faults.length === 0)
      .map((source) => [source, substituteDocument(documents, source, variables)]),
  );
  const sourceOf = (written: TracedDocument): TracedDocument => results.get(written)?.source ?? written;
  const substituted = resources.map((resource) => {
    const { source, root, namespace } = resource;
    if (sourceOf(source) === source || isOff(resource)) return resource;
    const own = resourcesIn(sourceOf(source))[resourcesIn(source).findIndex((each) => each.root === root)] ?? resource;
    // A target namespace may have been set without a build.
    return namespace === stringAt(root, 'metadata', 'namespace') ? own : { ...own, namespace };
  });
  const text = (): string => [...new Set(substituted.map(({ source }) => source.document.text))].join('---\n');
  return {
    ...rendering,
    from: from.kind === 'overlay' && from.text !== undefined ? { ...from, text: text() } : from,
    resources: substituted,
    problems: [...rendering.problems, ...[...results.values()].flatMap(({ problems }) => problems)],
  };
}

function notKnown({ at, cause }: UnknownSource, names: readonly string[]): Problem {
  const variables = listed(firstFew([...new Set(names)].sort().map(quoted), MOST_NAMED), 'and');
  const reason = `What depends on ${variables} was not checked: ${cause}. If no list's key does, silence this line.`;
  return { at, kind: 'out-of-reach', need: 'substitution', reason };
}
