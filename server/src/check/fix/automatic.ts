import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../base/problem';
import { isAboutDependency } from '../../deployment/chart';
import { textOf } from '../../deployment/context';
import { isPlainOverlay } from '../../deployment/inputs';
import type { DeploymentOutput } from '../../deployment/render';
import { DECLARING_KINDS } from '../../deployment/tools/registry';
import type { Resource } from '../../kube/resource';
import { isSameData } from '../../syntax/yaml/compare';
import { parseDocument } from '../../syntax/yaml/parse';
import { fieldOf, scalarAt, toData, writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { ProposedFix } from './edits';
import type { ChangedObject } from './effects';
import { covers, meaningOf, type FieldTest } from './meaning';
import { isTemplateFile, removesDistinctTemplateLine } from './template-twins';
import type { FixTrial } from './trial';
import { mayBeNeededElsewhere } from './value-twins';

/**
 * - `harmless`: every render gives the same objects as before, but for the repeat, and nothing that was written is lost.
 * - `harmful`: some render does not.
 * - `unproven`: neither could be shown.
 */
export type Harm = 'harmless' | 'harmful' | 'unproven';

/** The one check that a fix must pass to be applied without the user choosing it. */
export async function assessHarm(trial: FixTrial): Promise<Harm> {
  const { scope, proposals, readers } = trial;
  const { context } = scope;
  const keepsData = hasSameData(trial);
  let isProven = !trial.edits.some((edit) => holdsRepeatedKey(textOf(context, edit.file).slice(edit.start, edit.end)));
  isProven &&= proposals.every(
    (proposal) =>
      !deletesInformation(proposal) &&
      !removesDistinctTemplateLine(context, proposal, trial.edits) &&
      (keepsData || proposal.evidence.rendering.from.kind !== 'values'),
  );
  const isIgnored = ignoredFields(proposals);
  for (const reader of readers) {
    // Only a chart can read a file as text.
    if (keepsData && isPlainOverlay(context, reader.job.deployment)) continue;
    const effect = await trial.effectOn(reader);
    if (!effect) continue;
    if (!effect.changed.every((object) => meansTheSame(object, isIgnored))) return 'harmful';
    const isSeen =
      !reader.job.deployment.possibleInputs && !hasGap(trial, effect.before) && !hasGap(trial, effect.after);
    isProven &&= keepsData || (isSeen && !mayBeNeededElsewhere(context, effect, proposals));
  }
  return isProven ? 'harmless' : 'unproven';
}

/** Whether the edited files are plain YAML that reads as before, as after the removal of a key that is overridden. */
function hasSameData({ scope: { context }, texts, excerpt }: FixTrial): boolean {
  return [...texts].every(([file, text]) => {
    if (isTemplateFile(file)) return false;
    const before = context.documents.parseStream(excerpt?.before.text ?? textOf(context, file));
    const after = context.documents.parseStream(excerpt?.after.text ?? text);
    return before.every(({ document }, index) => isSameData(document.root, after[index]?.document.root));
  });
}

/** What a repeated key overrides is often what the user meant: a second block, or an entry that lacks its `-`. */
function deletesInformation({ fix, finding }: ProposedFix): boolean {
  return fix.intents.some((intent) => {
    if (intent.do !== 'remove-pair') return false;
    const { mapping, pair } = intent;
    const others = mapping.written.filter((other) => other !== pair && other.name === pair.name);
    if (others.some(({ value }) => covers(toData(value), toData(pair.value)))) return false;
    return pair.value.kind !== 'scalar' || finding.list?.endsWith(']') === true;
  });
}

/** Helm drops such a key from values before any rule sees it, though it may be a whole entry that lacks its `-`. */
function holdsRepeatedKey(removedText: string): boolean {
  const isOverriding = (node: YamlNode): boolean =>
    (node.kind === 'mapping' && new Set(node.written.map(({ name }) => name)).size < node.written.length) ||
    (!node.aliasOf && writtenChildren(node).some(isOverriding));
  const { root } = parseDocument(removedText.replace(/^[ \t]*,|,\s*$/g, ''));
  return root !== undefined && isOverriding(root);
}

/** To override an inherited field removes it from its entry, or from the mapping in which it meets the user's own. */
function ignoredFields(proposals: readonly ProposedFix[]): FieldTest {
  const cleared = new Set(
    proposals.flatMap(({ fix, finding }) =>
      fix.intents.flatMap((intent) =>
        intent.do === 'insert-pair' && intent.value === null ? `${finding.key} ${intent.name}` : [],
      ),
    ),
  );
  const overridden = proposals.flatMap(({ fix }) =>
    fix.intents.flatMap((intent) =>
      intent.do === 'insert-pair' && intent.beside ? { name: intent.name, own: String(scalarAt(intent.beside)) } : [],
    ),
  );
  return (name, mapping) =>
    (cleared.size > 0 && cleared.has(`${scalarAt(mapping, 'name')} ${name}`)) ||
    overridden.some((each) => each.name === name && fieldOf(mapping, each.own));
}

function meansTheSame({ rendering, before, after }: ChangedObject, isIgnored: FieldTest): boolean {
  if (!before || !after) return false;
  const { shape } = rendering.table(before.apiVersion, before.kind);
  // The values and patches in a GitOps object or a skaffold config are judged by what it deploys, a reader too.
  const isDeclaring = DECLARING_KINDS.some(({ kind }) => kind === before.kind);
  const isValues = (name: string): boolean =>
    before.apiVersion.startsWith('skaffold/')
      ? /^(overrides|patches)$/.test(name)
      : isDeclaring && /^(values|valuesObject|patches|postRenderers)$/.test(name);
  const meaning = ({ root }: Resource): unknown =>
    meaningOf(root, shape, (name, mapping) => isValues(name) || isIgnored(name, mapping));
  return isDeepStrictEqual(meaning(before), meaning(after));
}

/** Whether something that was not rendered, or not applied, could make the edit matter. */
function hasGap({ texts }: FixTrial, output: DeploymentOutput): boolean {
  const isInTemplate = [...texts.keys()].every(isTemplateFile);
  const ofPlainFiles = new Set(
    output.renderings.flatMap(({ from, problems }) => (from.kind === 'file' ? problems : [])),
  );
  const isChart = output.renderings.some(({ from }) => from.kind === 'chart');
  const matters = (problem: Problem): boolean => {
    if (problem.kind === 'assumed' || ofPlainFiles.has(problem) || isAboutDependency(problem)) return false;
    // Substitution goes by text, and a template's twins are twins under any values. Only a patch can count entries.
    if (problem.need === 'substitution') return false;
    return problem.need === 'transform' || !(isChart && isInTemplate);
  };
  return output.isUntransformed === true || output.problems.some(matters);
}
