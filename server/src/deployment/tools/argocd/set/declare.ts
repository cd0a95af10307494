import type { Problem } from '../../../../base/problem';
import { holdsUnknown } from '../../../../base/unknown';
import type { Resource } from '../../../../kube/resource';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../../../syntax/yaml/tree';
import type { Context } from '../../../context';
import type { Declaration } from '../../../deployment';
import { declaredBy } from '../../declaring-object';
import { globForPlaceholders } from '../../synced-folder';
import { declareApplication, listSources } from '../application';
import { unavailable } from '../declared-source';
import { listPossibleInputs } from '../possible-inputs';
import { generateApplications, type GeneratedApplication } from './generate';

/** The deployments of each Application that a set makes, and one for the set itself if some, or all, are missing. */
export function declareApplicationSet(context: Context, set: Resource): Declaration[] {
  const { applications, problems, remotes } = generateApplications(context, set);
  const declared = applications.flatMap((generated) => declareGenerated(context, set, generated));
  if (problems.length > 0 || declared.length === 0) {
    declared.push({
      ...declaredBy(set),
      ...unavailable(...withoutRepeats(problems)),
      tool: 'argocd',
      deploy: { tool: 'argo-cd' },
      possibleInputs: problems.length > 0 ? listTemplateInputs(set) : undefined,
    });
  }
  const repositories = [...new Map(remotes.map((use) => [JSON.stringify(use.source), use])).values()];
  return declared.map((each) => ({ ...each, remotes: [...repositories, ...(each.remotes ?? [])] }));
}

function declareGenerated(context: Context, set: Resource, generated: GeneratedApplication): Declaration[] {
  const { application, gaps, files, unknowns } = generated;
  const ofSet = declaredBy(set);
  const name = holdsUnknown(application.name) || application.name === '' ? set.name : application.name;
  const common = { ...ofSet, name, localId: [ofSet.localId, application.name || []].flat().join('/') };
  const spec = fieldOf(set.root, 'spec');
  const patch = stringAt(spec, 'templatePatch');
  const isGuessed = unknowns.length > 0 || gaps.some(({ kind }) => kind !== 'assumed');
  // Where no parameter reaches a source, the stand-ins change nothing that is deployed.
  const isLiteral = patch === undefined && !listTemplateSources(spec).some(hasTag);
  const problems = withoutRepeats(gaps).map((gap): Problem => (isLiteral ? { ...gap, kind: 'assumed' } : gap));
  const mayChangeOptions = patch?.includes('syncOptions') || hasTag(fieldOf(spec, 'template', 'spec', 'syncPolicy'));
  return declareApplication(context, application, common).map((each) => ({
    ...each,
    problems: [...problems, ...each.problems],
    unknowns: [...unknowns, ...(each.unknowns ?? [])],
    referencedFiles: [...files, ...(each.referencedFiles ?? [])],
    deploy: isGuessed && mayChangeOptions ? { ...each.deploy, method: undefined } : each.deploy,
    // A condition on a stand-in may have left a file out.
    possibleInputs: isGuessed && !isLiteral ? listTemplateInputs(set) : each.possibleInputs,
  }));
}

/** Those of the set's template, and of its generators' own. */
function listTemplateSources(node: YamlNode | undefined): YamlNode[] {
  return [
    ...listSources(fieldOf(node, 'template')),
    ...itemsAt(node, 'generators').flatMap((entry) =>
      pairsAt(entry).flatMap(({ value }) => listSources(fieldOf(value, 'template'))),
    ),
  ];
}

/** A `templatePatch` is not YAML until it is filled in, so any word of it that looks like a file counts. */
function listTemplateInputs({ root }: Resource): string[] | undefined {
  const spec = fieldOf(root, 'spec');
  const words = (stringAt(spec, 'templatePatch') ?? '').replace(/\{\{.*?\}\}/g, '{{}}').split(/[\s'",[\]]+/);
  const inPatch = words.filter((word) => /\.(ya?ml|json)$/.test(word)).map((word) => word.replace(/^\$[\w-]+/, ''));
  const globs = [...listTemplateSources(spec).flatMap(listPossibleInputs), ...inPatch.map(globForPlaceholders)];
  return globs.length > 0 ? globs : undefined;
}

function hasTag(node: YamlNode | undefined): boolean {
  if (node?.kind === 'scalar') return String(node.value).includes('{{');
  return [...itemsAt(node), ...pairsAt(node).flatMap(({ key, value }) => [key, value])].some(hasTag);
}

function withoutRepeats(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((each) => [`${each.at.file} ${each.at.start} ${each.reason}`, each])).values()];
}
