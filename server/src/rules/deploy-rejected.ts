import { keyedListsOf, repeatsBy } from '../kube/lists';
import { portName } from '../kube/pod';
import { workingRollouts } from '../predict/rollout';
import { deployerOf, describeCertainty, placeOfChange, predictedChange, twinOf } from './common/change';
import { nearestKey } from './common/steps';
import type { Rule, RuleInput } from './rule';

export const deployRejected: Rule = {
  code: 'deploy-rejected',
  explanation: {
    finds:
      'A change since the baseline that the deploy will refuse, though a fresh install of the file would pass. ' +
      'In an audit, also whatever stops a server-side upgrade and has no rule of its own.',
    severity: 'warning; error where `deploy` is set',
    harm:
      'The patch leaves an object that is invalid, or is itself invalid. Swapping the halves of a TCP and UDP pair ' +
      'does this. So does renumbering a named port, or going from `value` to `valueFrom`, after `kubectl create` or ' +
      'on the first server-side apply: the old entry or field stays beside the new one, and the error says ' +
      '`Duplicate value` though both files are clean. In the same way an old probe handler or volume source stays ' +
      'beside the new one, and the `rollingUpdate` that the server filled in stays beside `Recreate` or `OnDelete`. A ' +
      'Service cannot become headless, or stop being so, under any method.',
    remedy:
      'Keep the file, and deploy this change once with the command that the finding names. After `kubectl create`, ' +
      'use `kubectl replace --save-config`, or apply the old file once before the new one. A Service whose ' +
      '`clusterIP` must change has to be deleted first.',
  },
  *check(input) {
    const predicted = predictedChange(input);
    const { refusal, error } = predicted?.prediction ?? {};
    // What is refused on any deploy belongs to the rule for that repeat.
    if (!predicted || !refusal || refusal.isInManifest) return;
    // Any edit to a Job or a Pod is refused, and those who deploy them know. It is reported only for a repeat.
    if (refusal.cause === 'immutable' && !hadRepeat(input, refusal.path)) return;
    const list = input.lists.find(({ path }) => path === refusal.path);
    const entry = list?.entries.findLast((entry) => entry.key === refusal.key || portName(entry) === refusal.key);
    const rollouts = workingRollouts(predicted.change);
    const { verb, caveat } = describeCertainty(predicted.prediction);
    const outcome = refusal.cause === 'diff' ? 'Argo CD will not sync' : `${deployerOf(input.deploy)} ${verb} refuse`;
    yield {
      at:
        (list ? undefined : nearestKey(input.resource.root, refusal.steps)) ??
        placeOfChange(input.resource, list, entry),
      twin: twinOf(list, entry)?.keyNode,
      severity: input.deploy.method ? 'error' : 'warning',
      list: refusal.path,
      key: refusal.key ?? (list ? '' : String(refusal.steps.at(-1) ?? '')),
      message: ({ rolloutStep }) => `${outcome} this change: ${error}${caveat} ${rolloutStep(rollouts)}`,
      rollouts,
    };
  },
};

function hadRepeat({ schema, baseline }: RuleInput, path: string): boolean {
  const list = baseline && keyedListsOf(() => schema, baseline).find((former) => former.path === path);
  return repeatsBy(list?.entries ?? [], ({ key }) => key).length > 0;
}
