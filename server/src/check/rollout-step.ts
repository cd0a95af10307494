import { isAbsolute, relative } from 'pathe';
import type { Resource } from '../kube/resource';
import type { Rollout, Rollouts } from '../predict/rollout';
import { asCode, shellWord } from '../base/quote';
import type { DeclaredDeploy } from '../deployment/deployment';
import type { RenderedFrom } from '../deployment/rendering';
import { outlineSource, type RemoteUse } from '../remote/source';

export interface RolloutStep {
  /** One sentence. */
  readonly text: string;
  /** A few words for a menu, with nothing from the user's files. */
  readonly brief: string;
  /** What to copy: a command, or a setting of the GitOps tool. */
  readonly command?: string;
  /** What the step costs or needs, as a sentence. */
  readonly caveat?: string;
}

export interface RolloutContext {
  readonly workingFolder: string;
  readonly from: RenderedFrom;
  readonly resource: Resource;
  readonly deploy: DeclaredDeploy;
  /** Where the object runs, if its manifest does not say. */
  readonly namespace?: string;
  /** The sources that its deployment names. */
  readonly remotes?: readonly RemoteUse[];
}

const REPLACE_COST = 'Replacing resets replicas that the file omits, and drops annotations that others added.';

/** `ServerSideApply=true` among the options would not do: Argo CD's diff then fails on the live object's duplicate. */
const ONE_OFF_SYNC =
  "For that run the flag takes the place of the app's own sync options. Turn automated sync off until then, so that " +
  'it does not get there first.';

/** Says, for the user's own tool, the first of `rollouts` that it can do. */
export function rolloutStep(context: RolloutContext, rollouts: Rollouts): RolloutStep {
  const { kind, apiVersion } = context.resource;
  if ((kind === 'Pod' && apiVersion === 'v1') || (kind === 'Job' && apiVersion === 'batch/v1')) {
    return deleteFirst(context, `A ${kind} cannot be changed in place`);
  }
  if (kind === 'PersistentVolume' && apiVersion === 'v1' && !PREFERENCE.some((each) => rollouts.includes(each)))
    return { text: 'Give the new PersistentVolume a name of its own.', brief: 'rename the volume' };
  const steps = listSteps(context);
  steps.recreate = {
    ...deleteFirst(context, 'No update of this Service gets it right'),
    caveat: 'Until that deploy the Service takes no traffic, and it comes back with new addresses and node ports.',
  };
  const best = PREFERENCE.find((rollout) => steps[rollout] && rollouts.includes(rollout));
  const step = best && steps[best];
  const text = 'No deploy command gets this right while the file has the other findings; fix those first.';
  return step ?? { text, brief: 'fix the other findings first' };
}

const PREFERENCE: readonly Rollout[] = [
  'server-side-forced',
  'helm-server-side',
  'helm-server-side-forced',
  'client-side',
  'replace',
  'old-file-first',
  'twice',
  'recreate',
];

function deleteFirst(
  { resource, from, deploy, namespace: live = deploy.namespace }: RolloutContext,
  reason: string,
): RolloutStep {
  const { kind, name } = resource;
  const namespace = resource.namespace ?? live ?? (from.kind === 'chart' ? from.request.namespace : undefined);
  const target = `${kind.toLowerCase()}/${name}`;
  const command = commandOf('kubectl delete', target, ...flagsOf({ namespace, context: deploy.kubeContext }));
  return {
    text: `${reason}: run ${asCode(command)}, then deploy as usual.`,
    brief: `delete the ${kind} first`,
    command,
  };
}

type RolloutSteps = Partial<Record<Rollout, RolloutStep>>;

function once(brief: string, how: string, command: string, caveat?: string): RolloutStep {
  return { text: `Deploy it once with ${asCode(command)}${how}.`, brief, command, caveat };
}

const FLUX_SERVER_SIDE = once(
  'upgrade server-side',
  ' in the HelmRelease',
  'upgrade.serverSideApply: enabled',
  'This needs helm-controller 1.5.',
);

function listSteps(context: RolloutContext): RolloutSteps {
  const common = {
    twice: {
      text: 'Deploy it twice.',
      brief: 'deploy twice',
      caveat: 'Between the two runs the stored object lacks the entry.',
    },
    'old-file-first': {
      text: 'Deploy the old version once with this command, and then the new one.',
      brief: 'deploy the old version first',
    },
  };
  switch (context.deploy.tool) {
    case 'argo-cd':
      return {
        'server-side-forced': once('sync server-side', '', argoSync(context, '--server-side'), ONE_OFF_SYNC),
        replace: once('sync with --replace', '', argoSync(context, '--replace'), `${ONE_OFF_SYNC} ${REPLACE_COST}`),
      };
    case 'flux-helm':
      return {
        // helm-controller forces every server-side apply.
        'helm-server-side': FLUX_SERVER_SIDE,
        'helm-server-side-forced': FLUX_SERVER_SIDE,
        'client-side': once('upgrade client-side', ' in the HelmRelease', 'upgrade.serverSideApply: disabled'),
        replace: once(
          'upgrade with force',
          ' in the HelmRelease',
          'upgrade.force: true',
          `It replaces only with \`upgrade.serverSideApply: disabled\`, or before helm-controller 1.5. ${REPLACE_COST}`,
        ),
      };
    case 'helm':
      return { ...common, ...listHelmSteps(context) };
    default:
      return {
        ...common,
        'server-side-forced': once(
          'apply server-side',
          '',
          kubectl(context, 'apply --server-side --force-conflicts'),
          context.deploy.deployedWith === 'server-side'
            ? 'It overwrites each field that others have changed.'
            : 'Plain apply works again afterwards.',
        ),
        'client-side': once(
          'apply client-side',
          '',
          kubectl(context, 'apply'),
          'Server-side apply works again afterwards.',
        ),
        replace: once('use kubectl replace', '', kubectl(context, 'replace --save-config'), REPLACE_COST),
      };
  }
}

function listHelmSteps(context: RolloutContext): RolloutSteps {
  const { method, deployedWith = method } = context.deploy;
  const isServerSide = deployedWith === 'server-side';
  const needsHelm4 = isServerSide || method === 'server-side';
  const upgrade = (brief: string, how: string, flags: string, caveat: string): RolloutStep =>
    once(brief, how, helmUpgrade(context, ...flags.split(' ')), caveat);
  const moving = 'Every duplicate in the release must be gone first, and later upgrades stay server-side.';
  const forcing = 'It overwrites each field of the release that others have changed.';
  const replacing = `${REPLACE_COST} It fails if the release holds a Job or a bound claim.`;
  const wayBack = 'Later upgrades stay client-side, until one has `--server-side=true`.';
  return {
    'helm-server-side': upgrade(
      'upgrade server-side',
      ' (Helm 4)',
      '--server-side=true',
      needsHelm4 ? moving : `${moving} With Helm 3, use \`--force\` instead, which replaces each object.`,
    ),
    'helm-server-side-forced': isServerSide
      ? upgrade('upgrade with --force-conflicts', '', '--force-conflicts', forcing)
      : upgrade('upgrade server-side', ' (Helm 4)', '--server-side=true --force-conflicts', `${forcing} ${moving}`),
    'client-side': upgrade('upgrade client-side', '', '--server-side=false', wayBack),
    // On a server-side release, Helm 4 takes `--force` or `--force-replace` alone for an error.
    replace: needsHelm4
      ? upgrade('upgrade with --force-replace', '', '--server-side=false --force-replace', `${replacing} ${wayBack}`)
      : upgrade(
          'upgrade with --force',
          ' (Helm 3; `--server-side=false --force-replace` in Helm 4)',
          '--force',
          `${replacing} Later upgrades stay client-side.`,
        ),
  };
}

function commandOf(start: string, ...words: readonly string[]): string {
  return [start, ...words.map(shellWord)].join(' ');
}

/** Those that have a value. */
function flagsOf(values: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
}

function argoSync({ deploy: { application } }: RolloutContext, flag: string): string {
  return commandOf('argocd app sync', application?.replace(/^-+/, '') || 'APP', flag);
}

/** A path that no program takes for a flag. */
function pathWord({ workingFolder }: RolloutContext, path: string): string {
  const local = relative(workingFolder, path) || '.';
  return local.startsWith('-') ? `./${local}` : local;
}

function chartWords(context: RolloutContext, chart: string): string[] {
  const { source, version } = context.remotes?.find(({ path }) => path === chart) ?? {};
  if (source) {
    const { url, chart: name } = outlineSource(source);
    if (source.kind === 'file') return [url];
    return [...(name === undefined ? [url] : [name.replace(/^-+/, ''), `--repo=${url}`]), `--version=${version}`];
  }
  const local = pathWord(context, chart);
  // Helm takes a bare `a/b` for a chart in a repository.
  return [isAbsolute(local) || /^\.\.?(\/|$)/.test(local) ? local : `./${local}`];
}

function kubectl(context: RolloutContext, action: string): string {
  const { from, deploy } = context;
  const verb = commandOf(action, ...flagsOf({ namespace: deploy.namespace, context: deploy.kubeContext }));
  const [overlay, another] = overlaysOf(from);
  // kubectl has no flag that lets an overlay run Helm.
  if (overlay && from.kind === 'overlay' && from.charts.length > 0)
    return `${commandOf('kustomize build --enable-helm', pathWord(context, overlay))} | kubectl ${verb} -f -`;
  if (overlay) return commandOf(`kubectl ${verb} -k`, another ? 'OVERLAY' : pathWord(context, overlay));
  const isOnDisk = from.kind === 'file' && /\.\w+$/.test(from.file);
  return commandOf(`kubectl ${verb} -f`, isOnDisk ? pathWord(context, from.file) : 'FILE');
}

function overlaysOf(from: RenderedFrom): readonly string[] {
  if (from.kind === 'overlay') return from.folder === undefined ? [] : [from.folder];
  return from.kind === 'file' ? (from.overlays ?? []) : [];
}

function helmUpgrade(context: RolloutContext, ...flags: readonly string[]): string {
  const { from, resource, deploy } = context;
  const cluster = flagsOf({ 'kube-context': deploy.kubeContext });
  if (deploy.helmfile?.selector) {
    const { file, environment, selector } = deploy.helmfile;
    const chosen = [...(environment === undefined ? [] : [`--environment=${environment}`]), `--selector=${selector}`];
    return commandOf(
      'helmfile -f',
      pathWord(context, file),
      ...cluster,
      ...chosen,
      'sync',
      `--sync-args=${flags.join(' ')}`,
    );
  }
  if (from.kind !== 'chart') {
    const values = from.kind === 'values' ? resource.source.originOf(resource.root).file : undefined;
    const release = [
      deploy.release?.replace(/^-+/, '') ?? 'RELEASE',
      'CHART',
      ...flagsOf({ namespace: deploy.namespace }),
    ];
    return commandOf(
      'helm upgrade',
      ...release,
      ...cluster,
      '-f',
      values ? pathWord(context, values) : 'VALUES',
      ...flags,
    );
  }
  const { request, when } = from;
  return commandOf(
    'helm upgrade',
    request.release?.replace(/^-+/, '') ?? 'RELEASE',
    ...chartWords(context, request.chart),
    ...flagsOf({ namespace: request.namespace }),
    ...cluster,
    ...when.valuesFiles.flatMap((file) => ['-f', pathWord(context, file)]),
    // The values of `--set` may be secrets.
    ...(when.set.length > 0 ? ['--set', 'VALUES'] : []),
    ...flags,
  );
}
