import { UnreadableFile } from '../../../../base/files';
import { LIMITS } from '../../../../base/limits';
import type { Problem } from '../../../../base/problem';
import { withBudget } from '../../../../helm/go/budget';
import { Failure } from '../../../../helm/go/failure';
import { Dict, dictOf, isTrue, Text, type Value } from '../../../../helm/go/value';
import { isRendered } from '../../../../helm/render';
import { Stop } from '../../../../helm/stop';
import type { Resource } from '../../../../kube/resource';
import type { RemoteUse } from '../../../../remote/source';
import { firstLeaf, stringAt } from '../../../../syntax/yaml/tree';
import type { Context } from '../../../context';
import { applyMergePatch, toDocument, toValue } from '../data';
import { dictIn, itemsIn } from '../../value-fields';
import { Generators, listKinds } from './generators';
import { STAND_IN, type Element } from './parameters';
import { Templates } from './templates';

export interface GeneratedApplication extends Omit<Element, 'parameters'> {
  readonly application: Resource;
  readonly unknowns: readonly string[];
}

export interface Generation {
  readonly applications: readonly GeneratedApplication[];
  /** Why some of its Applications are missing. */
  readonly problems: readonly Problem[];
  readonly remotes: readonly RemoteUse[];
}

/** The Applications of an ApplicationSet. A generator or an element that fails does not hold up the others. */
export function generateApplications(context: Context, set: Resource): Generation {
  const at = set.source.originOf(firstLeaf(set.root));
  const applications = new Map<string, GeneratedApplication>();
  const problems: Problem[] = [];
  const spec = dictIn(toValue(context, set.source, set.root), 'spec');
  const templates = new Templates(context.documents, spec, at);
  const generators = new Generators(context, templates, at);

  const attempt = (gaps: readonly Problem[], work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Stop || error instanceof UnreadableFile)) throw error;
      // What fails on a stand-in may well work on the real value.
      if (gaps.length > 0) problems.push(...gaps);
      // A chart that prints such a set may only lack some values.
      else problems.push(isRendered(set.source) ? { ...error.problem, kind: 'out-of-reach' } : error.problem);
    }
  };
  const add = (template: Value, element: Element): void => {
    if (applications.size >= LIMITS.generatedApplications) {
      throw new Failure(`it has more than the limit of ${LIMITS.generatedApplications.toLocaleString('en')}`, 'limit');
    }
    const source = toDocument(context, fillTemplate(templates, template, spec.get('templatePatch'), element), at);
    const { root, text } = source.document;
    if (root?.kind !== 'mapping') throw templates.refuse(spec.get('templatePatch'), 'this is not a mapping');
    const name = stringAt(root, 'metadata', 'name') ?? '';
    const application = {
      ...set,
      kind: 'Application',
      name,
      root,
      source: Object.assign(source, { unknowns: set.source.unknowns }),
    };
    const unknowns = element.gaps.length > 0 ? [...new Set(text.match(STAND_IN))] : [];
    if (!applications.has(text)) applications.set(text, { ...element, application, unknowns });
  };
  const run = (entry: Value, kind: string | undefined): void => {
    const template = underlay(dictIn(entry, kind ?? '', 'template'), dictIn(spec, 'template'));
    for (const element of generators.run(entry, undefined, kind)) attempt(element.gaps, () => add(template, element));
  };

  try {
    withBudget(() => {
      const entries = itemsIn(spec, 'generators');
      if (entries.length === 0) attempt([], () => run(undefined, undefined));
      for (const entry of entries) {
        const [first, ...others] = listKinds(entry);
        for (const kind of [first, ...others]) attempt([], () => run(entry, kind));
      }
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const reason = `Not all Applications of this set were made, since ${error.message}. Split the set.`;
    problems.push({ at, kind: 'broken', reason, isLimit: error.kind === 'limit' });
  }
  return { applications: [...applications.values()], problems, remotes: generators.remotes };
}

function fillTemplate(templates: Templates, template: Value, patch: Value, { parameters }: Element): Value {
  const filled = templates.fill(
    dictOf({ metadata: dictIn(template, 'metadata'), spec: dictIn(template, 'spec') }),
    parameters,
  );
  if (!(patch instanceof Text)) return filled;
  return applyMergePatch(filled, templates.parse(templates.fillText(patch, parameters)) ?? new Dict());
}

/** The set's template gives whatever a generator's own leaves empty. `valuesObject` counts as one value. */
function underlay(own: Value, shared: Value): Value {
  if (!(own instanceof Dict && shared instanceof Dict)) return isTrue(own) ? own : shared;
  const merged = shared.clone();
  for (const { key, value } of own.entries.values()) {
    const isWhole = key.value === 'valuesObject' || !shared.entries.has(key.value);
    merged.set(key, isWhole ? value : underlay(value, shared.get(key.value)));
  }
  return merged;
}
