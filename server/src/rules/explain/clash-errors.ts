import type { KnownError } from './known-error';

const REPLACE =
  "`kubectl replace --save-config`, Helm 3's `upgrade --force`, or Helm 4's `upgrade --server-side=false --force-replace`";

const IF_RENDERED =
  'If the rendered manifest has both, your values or your patch were merged into a default. Set the unwanted field ' +
  'to `null` there.';

const IF_LEFT_OVER =
  'If it has only one, the other stayed in the live object: after `kubectl create`, on the first server-side apply, ' +
  `or from an edit by hand. \`--force-conflicts\` does not take it out. Undo the edit, or deploy once with ${REPLACE}.`;

function clash(pattern: RegExp, what: (...names: string[]) => string, leftover = IF_LEFT_OVER): KnownError {
  return {
    pattern,
    codes: ['exclusive-fields', 'deploy-rejected'],
    meaning: (...names) => `${what(...names)} ${IF_RENDERED}\n\n${leftover}`,
  };
}

/** What the API server says of each row of kube/exclusive-groups.ts, and of a change that leaves a field behind. */
export const CLASH_ERRORS: readonly KnownError[] = [
  clash(
    /(?:\b(\w{1,80})\.(\w{1,80}): Forbidden: )?may not specify more than 1 handler type/g,
    (holder, handler) =>
      `${holder || 'A probe or a hook'} would have ${handler || 'one handler'} beside another handler.`,
  ),
  clash(
    /may not specify more than 1 volume type/g,
    () => 'A volume would have two sources, such as `emptyDir` and a claim. One that names none is given `emptyDir`.',
  ),
  clash(
    /may not be specified when strategy (?:type )?is Recreate/g,
    () => 'The Deployment would have `rollingUpdate` beside `type: Recreate`.',
    'If it has no `rollingUpdate`, the one that the server filled in has stayed. Server-side apply does not remove it, ' +
      "even when forced or given `null`. Deploy once with plain `kubectl apply`, or Helm 4's `upgrade --server-side=false`.",
  ),
  clash(
    /only allowed for updateStrategy RollingUpdate/g,
    () => 'The StatefulSet would have `rollingUpdate` beside `type: OnDelete`.',
    'If it has no `rollingUpdate`, the one that the server filled in has stayed. Add `rollingUpdate: null` and deploy ' +
      `client-side, or deploy once with ${REPLACE}.`,
  ),
  {
    pattern: /may not be set when maxUnavailable is non-zero/g,
    codes: ['exclusive-fields', 'deploy-rejected'],
    meaning: () =>
      'A DaemonSet takes `maxSurge` or `maxUnavailable`, and the server fills in `maxUnavailable: 1`. Write ' +
      '`maxUnavailable: 0` beside your `maxSurge`, or `maxSurge: 0` beside your `maxUnavailable`.',
  },
  {
    pattern: /clusterIPs?(?:\[\d+\])?: Invalid value: \S{0,80} (?:may not change once set|field is immutable)/g,
    codes: ['deploy-rejected'],
    meaning: () =>
      'A Service keeps the `clusterIP` that it was created with, so it cannot become headless, not even by a replace. ' +
      'Delete the Service, and deploy again. It takes no traffic in between.',
  },
  clash(
    /may not be set to None for (\w{1,20}) services/g,
    (type) => `A Service of type ${type} would have \`clusterIP: None\`.`,
    'If it has no `clusterIP`, the Service was created headless and stays so, even in a replace. Delete the Service, ' +
      'and deploy again. It takes no traffic in between.',
  ),
  clash(
    /(?:\b(\w{1,80}): (?:Forbidden|Invalid value: \S{0,80}):? )?may (?:(?:not|only) be used when type is \w|only be set for externally-accessible|not be set for ExternalName)/g,
    (field) => `The Service would have ${field || 'a field'} beside a \`type\` that does not allow it.`,
  ),
  ...Object.entries({
    'may not have more than one field specified at a time': 'two sources in one `valueFrom` or `envFrom` entry',
    'subPathExpr and subPath are mutually exclusive': '`subPath` and `subPathExpr` in one mount',
    'cannot set allowPrivilegeEscalation to false and privileged to true':
      '`privileged: true` beside `allowPrivilegeEscalation: false`',
    'can only be set when (?:seccomp|AppArmor) type is Localhost': '`localhostProfile` in a profile of another `type`',
    'at most one of resourceClaimName or resourceClaimTemplateName':
      'a claim and a template in one of `resourceClaims`',
    'minAvailable and maxUnavailable cannot be both set': 'both `minAvailable` and `maxUnavailable`; 0 counts too',
    'must populate the given metric source only': 'two sources in one metric',
    'may not set both a target (?:raw )?value': 'two values in the `target` of a metric',
    'cannot set both resource and service backends': '`resource` and `service` in one backend',
    'cannot set both port name (?:&|u0026) port number': '`name` and `number` in the port of one backend',
    'may not specify both ipBlock and another peer': '`ipBlock` and a selector in one peer',
    'exactly one of url or service is required': 'both `url` and `service` in a `clientConfig`, or neither',
  }).map(([words, what]) => clash(new RegExp(words, 'g'), () => `The object would have ${what}.`)),
  {
    pattern: /cannot use server-side apply and force replace together/g,
    codes: ['deploy-rejected'],
    meaning: () =>
      'On a release that Helm 4 applies server-side, `--force` and `--force-replace` are an error. To overwrite a value ' +
      'that someone changed, use `--force-conflicts`. To replace each object, use `--server-side=false --force-replace`; ' +
      'later upgrades then stay client-side, until one has `--server-side=true`.',
  },
];
