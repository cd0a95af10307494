import type { Suspect } from '../../helm/search/switches';
import { RULES } from '../../rules/registry';
import type { RuleCode } from '../../base/codes';
import type { Origin } from '../../base/origin';
import { asCode, quoted, shellWord } from '../../base/quote';
import type { SourceSpan } from '../../base/span';
import { settingsFor } from '../../settings/settings-in-force';
import { findSuppressions } from '../suppression';
import type { Deployment } from '../../deployment/deployment';
import { resolveDeploy } from '../../deployment/method';
import { withoutValues } from '../wording';
import { linesOf, placeOf, type Context } from '../../deployment/context';
import type { Evidence, Finding, TracedFinding } from '../finding';
import { runRules } from '../run-rules';
import type { Rendering } from '../../deployment/rendering';

/** A finding of an ordinary rule, with its two entries traced to the templates that print them. */
export interface RenderedRepeat {
  /** The same under any values that cause these two entries. */
  readonly id: string;
  readonly finding: Finding;
  readonly evidence: Evidence;
  /** As in `# Source:`. */
  readonly template: string | undefined;
  readonly earlier: SourceSpan;
  readonly later: SourceSpan;
  /** Set where the later entry is a dependency's, so that only the earlier can be edited. */
  readonly isOnEarlier: boolean;
}

/** What is repeated, for each rule that finds a faulty repeat. A valid TCP and UDP pair is not faulty. */
const SUBJECTS: Partial<Record<RuleCode, string>> = {
  'duplicate-env': 'The variable',
  'env-extends-itself': 'The variable',
  'duplicate-container-port': 'Port',
  'duplicate-service-port': 'Port',
  'port-conflict': 'Port',
  'duplicate-port-name': 'The port name',
  'duplicate-entry': 'The entry',
  'duplicate-mapping-key': 'The key',
};

/** The repeats in which the chart's own templates have a part, and that the user has not silenced. */
export function repeatsIn(
  context: Context,
  chart: string,
  deployment: Deployment,
  rendering: Rendering,
): RenderedRepeat[] {
  if (rendering.from.kind !== 'chart') return [];
  const levels = settingsFor(context, rendering.file).rules;
  const rules = Object.values(RULES).filter(({ code }) => code in SUBJECTS && levels[code] !== 'off');
  const templates = new Map<unknown, string>(rendering.from.render.documents.map((each) => [each, each.templatePath]));
  const deployFor = resolveDeploy(context, deployment, rendering);
  const isOwn = ({ file }: SourceSpan): boolean => file.startsWith(`${chart}/templates/`);
  return rendering.resources
    .flatMap((resource) => [
      ...runRules(context, { deployment, rendering, resource, deploy: deployFor(resource) }, rules),
    ])
    .flatMap((finding) => {
      const { evidence, at, code } = finding;
      if (
        !evidence?.hazard.earlier ||
        findSuppressions(linesOf(context, at.file), at.range.start.line, code).length > 0
      )
        return [];
      const { source } = evidence.resource;
      const [first, second] = [source.originOf(evidence.hazard.earlier), source.originOf(evidence.hazard.at)];
      const isOneValue = first.file === second.file && first.start === second.start;
      const inTemplate = (origin: Origin): SourceSpan =>
        isOwn(origin) && !isOneValue ? origin : (origin.via ?? origin);
      const [earlier, later] = [inTemplate(first), inTemplate(second)];
      if (!isOwn(earlier) && !isOwn(later)) return [];
      const id = [code, earlier.file, earlier.start, later.file, later.start].join('\0');
      return { id, finding, evidence, template: templates.get(source), earlier, later, isOnEarlier: !isOwn(later) };
    });
}

/** `set` holds only what the search added. The user's own arguments may be secrets, and stay out of the message. */
export function whenEnabledFinding(
  context: Context,
  { finding, evidence, earlier, later, isOnEarlier }: RenderedRepeat,
  { guards }: Suspect,
  set: readonly string[],
): TracedFinding {
  const { code, key = '', list = '', resource = '', foundBy, foundIn } = finding;
  const { from } = evidence.rendering;
  const { valuesFiles = [], set: all = [] } = from.kind === 'chart' ? from.when : {};
  const given = withoutValues(all.slice(0, all.length - set.length));
  const setArguments = asCode(set.map((argument) => `--set ${shellWord(argument)}`).join(' '));
  // These may stand in two lists of one pod.
  const isPodWide = code === 'port-conflict' || code === 'duplicate-port-name' || list.endsWith('ontainers');
  const holder = isPodWide || list === '' ? '' : `${quoted(list.replace(/^.*\./, ''))} of `;
  const isOneGuard = guards.earlier?.file === guards.later?.file && guards.earlier?.start === guards.later?.start;
  const notes: [SourceSpan | undefined, string][] = [
    isOnEarlier ? [later, 'The later entry is here.'] : [earlier, 'The earlier entry is here.'],
    [guards.earlier, `This condition lets ${isOneGuard ? 'both entries' : 'the earlier entry'} in.`],
    [isOneGuard ? undefined : guards.later, 'This condition lets the later entry in.'],
  ];
  return {
    code: 'duplicate-when-enabled',
    severity: 'info',
    message:
      `${SUBJECTS[code]} ${quoted(key)} is written twice in ${holder}${quoted(resource)} with ${setArguments}` +
      `${given.length > 0 ? ' after your own values' : ''}. ` +
      'Write it once, or have the chart `fail` on these values.',
    at: placeOf(context, isOnEarlier ? earlier : later),
    related: notes.flatMap(([at, message]) => (at ? { at: placeOf(context, at), message } : [])),
    resource,
    list,
    key,
    foundBy,
    foundIn,
    deployments: [],
    when: { valuesFiles, set: [...given, ...set] },
    enablingSet: set,
    // Removing either entry would break the switch that it belongs to.
    evidence: { ...evidence, hazard: { ...evidence.hazard, fixes: undefined, rollouts: undefined } },
  };
}
