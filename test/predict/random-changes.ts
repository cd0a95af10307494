import type { Random } from './random';
import { CLAIM, NOTHING, RECIPES, type Recipe } from './random-entries';
import { choose, CHOICES, podChoices, type Choice } from './random-fields';

/** A list that an object may have. `inner` are the lists inside each of its entries. */
interface Slot {
  path: string;
  recipe: Recipe;
  /** How often it is there. A list that is always there is never emptied. */
  share: number;
  inner?: Slot[];
}

const slot = (path: string, recipe: Recipe, share: number, inner?: Slot[]): Slot => ({ path, recipe, share, inner });
const metadataSlots = (share: number) => [
  slot('metadata.finalizers', RECIPES.finalizers, share),
  slot('metadata.ownerReferences', RECIPES.ownerReferences, share),
];
const CONTAINER_SLOTS = [
  slot('env', RECIPES.env, 0.8),
  slot('ports', RECIPES.containerPorts, 0.5),
  slot('volumeMounts', RECIPES.volumeMounts, 0.25),
  slot('volumeDevices', RECIPES.volumeDevices, 0.03),
  slot('resources.claims', RECIPES.claims, 0.04),
];
const podSlots = (at: string) => [
  slot(`${at}.containers`, RECIPES.containers, 1, CONTAINER_SLOTS),
  slot(`${at}.initContainers`, RECIPES.initContainers, 0.15, CONTAINER_SLOTS),
  slot(`${at}.volumes`, RECIPES.volumes, 0.99),
  slot(`${at}.resourceClaims`, RECIPES.resourceClaims, 0.1),
  ...(['hostAliases', 'imagePullSecrets', 'schedulingGates', 'topologySpreadConstraints'] as const).map((name) =>
    slot(`${at}.${name}`, RECIPES[name], 0.2),
  ),
];

const labels = { app: 'demo' };
const pod = (r: Random) => ({
  serviceAccountName: 'default',
  ...r.maybe(0.06, { hostNetwork: true }),
  volumes: [
    ...['fixed0', 'fixed1'].map((name) => ({ name, emptyDir: {} })),
    ...['disk0', 'disk1', 'disk2'].map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
  ],
  resourceClaims: ['claim0', 'claim1'].map((name) => ({ name, resourceClaimName: name })),
});
const workload = (r: Random) => ({
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: pod(r) },
});
const job = (r: Random) => ({ template: { spec: { ...pod(r), restartPolicy: 'Never' } } });
const WORKLOAD_SLOTS = [
  ...podSlots('spec.template.spec'),
  slot('spec.template.metadata.finalizers', RECIPES.finalizers, 0.05),
];
const WEBHOOK_SLOTS = [
  slot('webhooks', RECIPES.webhooks, 0.95, [slot('matchConditions', RECIPES.matchConditions, 0.5)]),
];
const ADMISSION = 'admissionregistration.k8s.io/v1';

/** Each kind with its weight, its lists, and the rest of a valid object. */
const SUBJECTS: [weight: number, apiVersion: string, kind: string, Slot[], (random: Random) => object][] = [
  [24, 'apps/v1', 'Deployment', WORKLOAD_SLOTS, (r) => ({ spec: workload(r) })],
  [6, 'apps/v1', 'DaemonSet', WORKLOAD_SLOTS, (r) => ({ spec: workload(r) })],
  [
    8,
    'apps/v1',
    'StatefulSet',
    WORKLOAD_SLOTS,
    (r) => ({
      spec: {
        ...workload(r),
        ...r.maybe(0.5, { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: CLAIM }] }),
      },
    }),
  ],
  [
    4,
    'batch/v1',
    'CronJob',
    podSlots('spec.jobTemplate.spec.template.spec'),
    (r) => ({ spec: { schedule: '0 0 * * *', jobTemplate: { spec: job(r) } } }),
  ],
  [1, 'batch/v1', 'Job', podSlots('spec.template.spec'), (r) => ({ spec: job(r) })],
  [2, 'v1', 'Pod', podSlots('spec'), (r) => ({ spec: pod(r) })],
  [18, 'v1', 'Service', [slot('spec.ports', RECIPES.servicePorts, 0.99)], () => ({ spec: {} })],
  [3, 'policy/v1', 'PodDisruptionBudget', metadataSlots(0.1), () => ({ spec: {} })],
  [3, 'networking.k8s.io/v1', 'Ingress', metadataSlots(0.1), () => ({ spec: { defaultBackend: {} } })],
  [
    1,
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    metadataSlots(0.1),
    () => ({
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'demo' },
        maxReplicas: 2,
        metrics: [{ type: 'Resource', resource: { name: 'cpu' } }],
      },
    }),
  ],
  [4, 'v1', 'ConfigMap', metadataSlots(0.8), () => ({})],
  [3, 'v1', 'ServiceAccount', [slot('secrets', RECIPES.secrets, 0.9), ...metadataSlots(0.2)], () => ({})],
  [2, ADMISSION, 'MutatingWebhookConfiguration', WEBHOOK_SLOTS, () => ({})],
  [2, ADMISSION, 'ValidatingWebhookConfiguration', WEBHOOK_SLOTS, () => ({})],
  [
    2,
    ADMISSION,
    'ValidatingAdmissionPolicy',
    [slot('spec.variables', RECIPES.variables, 0.9), slot('spec.matchConditions', RECIPES.matchConditions, 0.5)],
    () => ({ spec: { matchConstraints: { resourceRules: [NOTHING] }, validations: [{ expression: 'true' }] } }),
  ],
  [
    1,
    ADMISSION,
    'ValidatingAdmissionPolicyBinding',
    [slot('spec.validationActions', RECIPES.validationActions, 1)],
    () => ({ spec: { policyName: 'none' } }),
  ],
  [
    1,
    'discovery.k8s.io/v1',
    'EndpointSlice',
    [slot('endpoints.0.addresses', RECIPES.addresses, 1)],
    () => ({ addressType: 'IPv4', endpoints: [{}] }),
  ],
  [
    1,
    'flowcontrol.apiserver.k8s.io/v1',
    'FlowSchema',
    ['apiGroups', 'resources', 'namespaces'].map((name) =>
      slot(`spec.rules.0.resourceRules.0.${name}`, RECIPES.words, 1),
    ),
    () => ({
      spec: {
        priorityLevelConfiguration: { name: 'catch-all' },
        rules: [{ subjects: [{ kind: 'User', user: { name: 'nobody' } }], resourceRules: [{ verbs: ['get'] }] }],
      },
    }),
  ],
  [
    1,
    'storage.k8s.io/v1',
    'CSIDriver',
    [slot('spec.volumeLifecycleModes', RECIPES.volumeLifecycleModes, 1)],
    () => ({}),
  ],
  [1, 'storage.k8s.io/v1', 'CSINode', [slot('spec.drivers', RECIPES.drivers, 1)], () => ({})],
  [
    8,
    'random.example.com/v1',
    'Widget',
    [
      slot('spec.listeners', RECIPES.listeners, 0.8, [slot('headers', RECIPES.headers, 0.5)]),
      slot('spec.tags', RECIPES.tags, 0.5),
      slot('spec.env', RECIPES.env, 0.3),
      ...metadataSlots(0.2),
    ],
    () => ({ spec: { title: 'demo' } }),
  ],
];

const IN_TEMPLATE = podChoices('spec.template.spec');
/** The strategy counts twice, since the pod has more to choose. */
const twice = (choices: Choice[]) => [...choices, ...choices];
export const CHOICES_BY_KIND: Record<string, Choice[]> = {
  Deployment: [...twice(CHOICES.deployment), ...IN_TEMPLATE],
  DaemonSet: [...twice(CHOICES.daemonSet), ...IN_TEMPLATE],
  StatefulSet: [...twice(CHOICES.statefulSet), ...IN_TEMPLATE],
  CronJob: podChoices('spec.jobTemplate.spec.template.spec'),
  Service: CHOICES.service,
  PodDisruptionBudget: CHOICES.budget,
  Ingress: CHOICES.ingress,
  HorizontalPodAutoscaler: CHOICES.autoscaler,
};

const keyed = (keys: string[], properties: object) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: { type: 'object', required: [keys[0]], properties },
});
const text = { type: 'string' };
const widgetFields = {
  title: text,
  listeners: keyed(['port', 'protocol'], {
    port: { type: 'integer' },
    protocol: { ...text, default: 'TCP' },
    weight: { type: 'integer', default: 1 },
    headers: keyed(['name'], { name: text, value: text }),
  }),
  tags: { type: 'array', 'x-kubernetes-list-type': 'set', items: text },
  notes: { type: 'array', 'x-kubernetes-list-type': 'set', items: text, nullable: true },
  env: { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
};

export const WIDGET_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.random.example.com' },
  spec: {
    group: 'random.example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties: widgetFields } } },
        },
      },
    ],
  },
};

/** Two versions of one object. With `twins: false`, no two entries of a list share a patch key in either. */
export function randomChange(r: Random, name: string, { twins = true, redraws = true } = {}) {
  const [, apiVersion, kind, slots, rest] = r.pick(...SUBJECTS.flatMap((subject) => Array(subject[0]).fill(subject)));
  const before = clone({ apiVersion, kind, metadata: { name }, ...rest(r) });
  const edits = listEdits(r, twins);
  edits.fill(before, slots);
  const choices = CHOICES_BY_KIND[kind] ?? [];
  for (const choice of choices) choose(r, before, choice);
  const after = clone(before);
  const isRedrawn = redraws && choices.length > 0 && r.chance(0.6);
  for (let count = isRedrawn ? 1 + r.below(3) : 0; count > 0; count--) choose(r, after, r.pick(...choices));
  const places = placesIn(after, slots);
  // Edits gather in a few lists, where they get in each other's way. Lists that can hold twins are the likeliest.
  const weighted = places.flatMap((place) =>
    Array(listAt(place) ? (place.slot.recipe.holdsTwins ? 9 : 3) : 1).fill(place),
  );
  for (let lists = isRedrawn ? r.pick(0, 0, 1) : 1 + r.below(3); lists > 0; lists--) {
    const place = r.pick(...weighted);
    for (let count = 1 + r.below(3); count > 0; count--) edits.edit(place);
  }
  return { before, after: clone(after), isRedrawn };
}

interface Place {
  holder: object;
  slot: Slot;
}

function listEdits(r: Random, twins: boolean) {
  const keyOf = ({ key }: Recipe, entry) => (key ? entry[key] : entry);
  const make = ({ recipe, inner = [] }: Slot, id: number) => {
    const entry = recipe.make(r, id);
    fill(entry, inner);
    return entry;
  };
  const withKeyOf = (slot: Slot, model) =>
    slot.recipe.key ? { ...(make(slot, 0) as object), [slot.recipe.key]: model[slot.recipe.key] } : model;
  const insert = (list: unknown[], entry: unknown) => list.splice(r.below(list.length + 1), 0, entry);
  const addNew = (list: unknown[], slot: Slot) => {
    const entry = make(slot, r.below(Math.min(80, 6 + 2 * list.length)));
    if (!list.some((other) => keyOf(slot.recipe, other) === keyOf(slot.recipe, entry))) insert(list, entry);
  };
  const addTwin = (list: unknown[], slot: Slot) => {
    if (!twins || list.length === 0 || !(slot.recipe.holdsTwins || r.chance(0.3))) return;
    const at = r.below(list.length);
    const twin = r.chance(0.15) ? clone(list[at]) : withKeyOf(slot, list[at]);
    if (r.chance(0.5)) list.splice(at + 1, 0, twin);
    else insert(list, twin);
  };

  function fill(holder, slots: Slot[]) {
    for (const slot of slots.filter(({ share }) => r.chance(share))) {
      const list = listAt({ holder, slot }) ?? setList({ holder, slot }, []);
      // Beyond 12 entries, and again from 50, kubectl pairs twins off differently.
      const isLong = slot.recipe === RECIPES.env && r.chance(0.2);
      for (let size = isLong ? r.pick(14, 25, 40, 110) : 1 + r.below(slot.inner ? 2 : 4); size > 0; size--)
        addNew(list, slot);
      for (
        let count = isLong ? r.below(6) : slot.recipe.holdsTwins ? r.pick(0, 0, 0, 0, 1, 1, 2) : 0;
        count > 0;
        count--
      )
        addTwin(list, slot);
    }
  }

  function edit(place: Place) {
    const { slot } = place;
    const list = listAt(place) ?? setList(place, []);
    const keys = list.map((entry) => keyOf(slot.recipe, entry));
    const twinned = [...keys.keys()].filter((index) => keys.indexOf(keys[index]) !== keys.lastIndexOf(keys[index]));
    const at = twinned.length > 0 && r.chance(0.6) ? r.pick(...twinned) : r.below(list.length);
    if (list.length === 0) return addNew(list, slot);
    const remove = () => (list.length > 1 || slot.share < 1) && list.splice(at, 1);
    const rewrite = () => (list[at] = withKeyOf(slot, list[at]));
    const rekey = () => {
      const key = keyOf(slot.recipe, make(slot, r.below(12)));
      if (twins || !keys.includes(key)) list[at] = slot.recipe.key ? { ...list[at], [slot.recipe.key]: key } : key;
    };
    const move = () => insert(list, list.splice(at, 1)[0]);
    const clear = () => slot.share < 1 && r.chance(0.3) && setList(place, r.pick(undefined, [], null));
    r.pick<() => unknown>(
      () => addNew(list, slot),
      () => addTwin(list, slot),
      remove,
      remove,
      rewrite,
      rewrite,
      rekey,
      move,
      clear,
    )();
  }

  return { fill, edit };
}

function placesIn(holder: object, slots: Slot[]): Place[] {
  return slots.flatMap((slot) => [
    { holder, slot },
    ...(listAt({ holder, slot }) ?? []).flatMap((entry) => placesIn(entry, slot.inner ?? [])),
  ]);
}

function listAt({ holder, slot }: Place) {
  return slot.path.split('.').reduce((data, name) => data?.[name], holder);
}

function setList({ holder, slot }: Place, list) {
  const names = slot.path.split('.');
  names.slice(0, -1).reduce((data, name) => (data[name] ??= {}), holder)[names.at(-1)] = list;
  return list;
}

/** Through JSON, so that nothing is shared and no field is undefined. */
function clone<T>(data: T): T {
  return JSON.parse(JSON.stringify(data));
}
