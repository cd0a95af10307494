import { isReadOnly } from '../base/paths';
import type { Problem } from '../base/problem';
import { asCode, quoted, shellWord } from '../base/quote';
import type { Context } from '../deployment/context';
import { homeOf } from '../deployment/home';
import { listsOf } from '../deployment/rendering';
import { hasExclusiveFields } from '../kube/clashes';
import { hookHandling } from '../kube/hooks';
import { containerName } from '../kube/pod';
import { labelOf, originOfName, type Resource } from '../kube/resource';
import { RULES } from '../rules/registry';
import { moveToChangedLine } from './changed-line';
import type { FindingContext, TracedFinding } from './finding';
import type { FormerObject } from './former-output';
import { deployOver, type History } from './history';
import { runRules } from './run-rules';
import { restsOnUnknownKey } from './unknowns';

const CHANGE_RULES = [RULES['deploy-diverges'], RULES['deploy-rejected']];

const NEXT_STEP = 'Give `mergelint predict` the live object, or compare with another revision.';

/** What deploying some objects over a baseline gets wrong, and why that cannot be told for some of them. */
export async function checkChanges(
  context: Context,
  history: History,
  objects: readonly FindingContext[],
): Promise<{ findings: TracedFinding[]; problems: Problem[] }> {
  const { ref, isLive } = history;
  const lacksDownload = history.remotes.some(({ path }) => path === undefined);
  const fetchStep = ` Run ${asCode(`mergelint fetch --since ${shellWord(ref)}`)}.`;
  const step = (lacksDownload && fetchStep) || (isLive ? '' : ` ${NEXT_STEP}`);
  const findings: TracedFinding[] = [];
  const problems = new Map<string, Problem>();
  for (const object of history.isChanged || history.unseenCause ? objects : []) {
    const { deployment, rendering, resource } = object;
    if (rendering.from.kind === 'values') continue;
    // Any field of a live object may have another manager. A Secret is never read.
    const mayConflict = isLive && object.deploy.method === 'server-side' && resource.kind !== 'Secret';
    if (listsOf(rendering, resource).length === 0 && !hasExclusiveFields(resource) && !mayConflict) continue;
    if (hookHandling(resource, object.deploy.tool) === 'never-applied') continue;
    const predict = (version: FormerObject): TracedFinding[] =>
      predictOver(context, version, object).map((finding) => moveToChangedLine(context, version, finding));
    const report = (reason: string): void => {
      const own = rendering.from.kind === 'file' && !isReadOnly(rendering.from.file);
      const at = own ? originOfName(resource) : homeOf(deployment);
      if (!problems.has(reason)) problems.set(reason, { at, kind: 'out-of-reach', need: 'baseline', reason });
    };
    const past = await history.find(rendering, resource);
    const cause = history.unseenCause ?? (past.kind === 'unseen' ? past.cause : undefined);
    if (cause) report(`This could not be compared with ${quoted(ref)}: ${cause}.${step}`);
    if (past.kind === 'known') {
      const predicted = predict(past.version);
      const lost = past.declared ? findLostEntries(context, object, past.declared, past.version.resource) : [];
      const news = lost.filter(({ list, key }) => !predicted.some((other) => other.list === list && other.key === key));
      for (const finding of [...predicted, ...news]) findings.push({ ...finding, baseline: ref });
    } else if (
      past.kind === 'ambiguous' &&
      past.versions.flatMap(predict).some(({ severity }) => severity !== 'info')
    ) {
      report(
        `${quoted(labelOf(resource))} stood in another place too at ${quoted(ref)}, and a deploy over that version ` +
          'goes wrong. If that is what runs, give `mergelint predict` the two versions.',
      );
    }
  }
  return { findings, problems: [...problems.values()] };
}

/** Today's entries that were deployed before, and that the live object lacks. */
function findLostEntries(
  context: Context,
  object: FindingContext,
  declared: Resource,
  live: Resource,
): TracedFinding[] {
  const find = (resource: Resource): TracedFinding[] =>
    runRules(context, { ...object, resource }, [RULES['entry-missing']], { live });
  const nameOf = ({ list, key, evidence }: TracedFinding): string => {
    const own = evidence && listsOf(object.rendering, evidence.resource).find(({ path }) => path === list);
    return [own?.field.name, own && containerName(own), key].join('\0');
  };
  const absent = find(object.resource);
  const lost = new Set(absent.length > 0 ? find(declared).map(nameOf) : []);
  return absent.filter((finding) => lost.has(nameOf(finding)));
}

function predictOver(context: Context, version: FormerObject, object: FindingContext): TracedFinding[] {
  if (version.resource.root === object.resource.root) return [];
  const deploy = deployOver(version, object.deploy);
  const findings = runRules(context, { ...object, deploy }, CHANGE_RULES, { baseline: version.resource }).filter(
    (finding) => !restsOnUnknownKey(finding, version, object),
  );
  const stated = object.deploy.deployedWith ?? version.deploy().method ?? deploy.method;
  if (deploy.deployedWith === stated) return findings;
  // The old version may just as well have been refused, and then nothing stands in the way.
  return findings.map((finding) => ({
    ...finding,
    severity: finding.severity === 'error' ? 'warning' : finding.severity,
    message: `${finding.message} Server-side apply refuses the old version, so this holds only if that was deployed client-side.`,
  }));
}
