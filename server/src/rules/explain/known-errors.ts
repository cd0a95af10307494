import { CLASH_ERRORS } from './clash-errors';
import type { KnownError } from './known-error';

const ROLL_OUT_ONCE =
  'deploy the corrected file once with `kubectl apply --server-side --force-conflicts`, ' +
  "or with Helm 4's `upgrade --server-side=true`";
const IF_DEPLOYED = `If both entries are deployed already, a client-side deploy of the fix deletes both: ${ROLL_OUT_ONCE}.`;
const SERVER_SIDE_REFUSES =
  'Server-side apply, which Helm 4 uses for the releases that it installs, refuses this, though a client-side deploy accepts it.';
const OLD_PART_STAYS =
  'That happens on the first `kubectl apply` after `kubectl create`, and on the first server-side apply after a ' +
  'client-side one, with or without `--force-conflicts`; and on any apply after such an edit by hand. ' +
  '`kubectl replace --save-config` gets it right.';

const UNKNOWN_FIELD = 'It is indented wrongly, misspelt, or newer than the cluster or the CRD.';

/** A match takes its text away from the patterns after it, so the specific ones come first. */
export const KNOWN_ERRORS: readonly KnownError[] = [
  {
    pattern: /hides previous definition of ([^\s,]+)/g,
    codes: ['duplicate-env'],
    meaning: (name) =>
      `A container sets the variable ${name} more than once. The object was stored, and the last entry wins. ${IF_DEPLOYED}`,
  },
  {
    pattern: /(?:duplicate|overlapping) port definition with/g,
    codes: ['duplicate-container-port', 'port-conflict'],
    meaning: () =>
      'A pod lists one port number and protocol twice, and the object was stored. Where both paths name the same ' +
      `container, the entries share a merge key. ${IF_DEPLOYED} Where they name two containers, those share one ` +
      'network, and only one of them can listen on the port.',
  },
  {
    pattern: /duplicate port name (\S+) with/g,
    codes: ['duplicate-port-name'],
    meaning: (name) =>
      `Two containers of a pod each have a port named ${name}. The object was stored, but whatever looks that name ` +
      'up in the pod reaches only one of them. Rename one.',
  },
  {
    pattern: /(hostAliases|imagePullSecrets)\[\d+\]\.\w+: duplicate (?:ip|name) ([^\s,]+)/g,
    codes: ['duplicate-entry'],
    meaning: (list, key) => `${key} is listed more than once in ${list}, and the object was stored. ${IF_DEPLOYED}`,
  },
  {
    pattern: /\benv: duplicate entries for key \[name=([^\]]{1,300})\]/g,
    codes: ['duplicate-env', 'env-extends-itself', 'duplicate-entry'],
    meaning: (name) =>
      `An \`env\` list has two entries named ${name}. ${SERVER_SIDE_REFUSES} Keep one entry. If the later value ` +
      'builds on the earlier, combine the two. In a chart, one usually comes from a template and one from your values.',
  },
  {
    pattern: /duplicate entries for key \[containerPort=(\d+), ?protocol=(\w+)\]/g,
    codes: ['duplicate-container-port'],
    meaning: (port, protocol) =>
      `A container lists port ${port} with protocol ${protocol} twice; another name or \`hostPort\` does not tell ` +
      `the two apart. ${SERVER_SIDE_REFUSES} Keep one entry.`,
  },
  {
    pattern: /(?:duplicate entries for key |^|\.\.\. ?)\[port=(\d+), ?protocol=(\w+)\]/g,
    codes: ['duplicate-service-port'],
    meaning: (port, protocol) =>
      `A Service lists port ${port} with protocol ${protocol} twice, and server-side apply refuses it. No other ` +
      'method can create it either. Keep one entry, or give the other its own port.',
  },
  {
    pattern: /\b(\w{1,80}): duplicate entries for key \[([^\]]{1,300})\]/g,
    codes: ['duplicate-entry'],
    meaning: (list, key) =>
      `Two entries of ${list} have the key ${key.replace('`=', '`')}, and server-side apply refuses any such repeat. ` +
      'Keep one entry, or give the other a key of its own.',
  },
  {
    pattern: /duplicate entries for key(?: \[([^\]]{1,300})\])?/g,
    codes: ['duplicate-env', 'duplicate-entry'],
    meaning: (key) =>
      `Two entries of one list have the ${key ? `key ${key}` : 'same key'}, most often two variables in \`env\`. ` +
      'Server-side apply refuses any such repeat. Keep one entry.',
  },
  {
    pattern: /order in patch list|match (?:\$setElementOrder )?list:|\$setElementOrder/gi,
    codes: ['deploy-rejected', 'duplicate-env', 'shared-merge-key'],
    meaning: () =>
      'Two entries of a list share a merge key, such as an env name, or a port number for TCP and UDP. This change ' +
      'adds or edits both with another entry between them, and a client-side patch cannot express that order. The ' +
      'shared key stands twice in the second list of the message. Remove a true duplicate, or keep a TCP and UDP ' +
      `pair as it is; then ${ROLL_OUT_ONCE}. In Argo CD, set \`ServerSideApply=true\`.`,
  },
  {
    pattern: /\bports\[\d+\]\.name: Duplicate value(?:: ([\w-]+))?/g,
    codes: ['duplicate-port-name', 'deploy-rejected'],
    meaning: (name) =>
      `The object that the server was about to store has two ports ${name ? `named ${name}` : 'of one name'}. If ` +
      'your manifest has both, rename one.\n\nIf it has only one, and the old and the new file are both clean, you ' +
      'have probably renumbered that port. Ports are matched by number, so the old entry stayed beside the new one. ' +
      `${OLD_PART_STAYS} A client-side deploy also fails this way when the halves of a TCP and UDP pair trade places.`,
  },
  {
    pattern: /hostPort: Duplicate value(?:: \w+\/[^/\s]*\/(\d+))?/g,
    codes: ['port-conflict'],
    meaning: (port) =>
      `Two ports of a pod claim ${port ? `the \`hostPort\` ${port}` : 'one `hostPort`'} with the same protocol and ` +
      'address, which the API server refuses. With `hostNetwork`, each container port of a Pod is a host port too.',
  },
  {
    pattern: /\bports\[\d+\]: Duplicate value: [^{]{0,40}\{ ?Name:.{0,200}?\bPort: ?(\d+)/g,
    codes: ['duplicate-service-port', 'deploy-rejected'],
    meaning: (port) =>
      `The Service that the server was about to store has port ${port} twice with one protocol. If your manifest ` +
      'has both, keep one, or give the other its own port. If it has that port once for TCP and once for UDP, it is ' +
      `valid, and a client-side patch has mixed up the halves, as it does when they trade places: ${ROLL_OUT_ONCE}.`,
  },
  {
    pattern: /nodePort: (?:Invalid value: (\d+): provided port is already allocated|Duplicate value: (\d+))/g,
    codes: ['port-conflict'],
    meaning: (allocated, repeated) =>
      `The \`nodePort\` ${allocated || repeated} is taken: by another port of this Service, or by another Service in ` +
      'the cluster, which no file shows. Only the TCP and UDP sides of one Service port may share a `nodePort`.',
  },
  {
    pattern: /\bports\[\d+\]\.name: Required value/g,
    codes: ['unnamed-service-port'],
    meaning: () =>
      'A Service with several ports must name each of them, the two halves of a TCP and UDP pair included.',
  },
  {
    pattern: /\bspec\.ports: Required value/g,
    codes: ['deploy-rejected', 'shared-merge-key'],
    meaning: () =>
      'The Service would be left with no ports. If your manifest has one, you have probably removed half of its ' +
      'only TCP and UDP pair. A client-side patch deletes by port number, and so deletes both halves. Keep the ' +
      `change, and ${ROLL_OUT_ONCE}.`,
  },
  {
    pattern: /(mountPath|devicePath): Invalid value: (.{1,300}?): must be unique/g,
    codes: ['duplicate-entry'],
    meaning: (field, path) =>
      `A container has the ${field} ${path} twice, which the API server refuses. Keep one entry, or give the other ` +
      'its own path. As a client-side update the same file can pass, with the second entry dropped.',
  },
  {
    pattern: /may not be specified when (?:value )?is not empty/g,
    codes: ['deploy-rejected', 'exclusive-fields', 'duplicate-env', 'overlay-diverges'],
    meaning: () =>
      'One env entry would hold both `value` and `valueFrom`. Unless your manifest writes both, a merge joined them:\n\n' +
      `- The variable went from \`value\` to \`valueFrom\`, and the old field stayed. ${OLD_PART_STAYS}\n` +
      '- The variable is listed twice, once in each form, and a client-side patch merged the two. Keep one.\n' +
      '- Your values or a kustomize patch add `valueFrom` to a default `value`. Add `value: null` beside it.',
  },
  ...CLASH_ERRORS,
  {
    pattern: /conflicts? with kubectl-client-side-apply/g,
    codes: ['deploy-rejected'],
    meaning: () =>
      'Server-side apply would change a field that an earlier client-side `kubectl apply` still owns. It does that ' +
      'when the change removes or renames a duplicate, or edits half of a TCP and UDP pair. The other field manager ' +
      'is your own earlier deploy: run the command once more with `--force-conflicts`. If that is refused with ' +
      '`Duplicate value`, use `kubectl replace --save-config`.',
  },
  {
    pattern: /\bconflicts?: conflicts? with ([\w./-]+)/g,
    codes: ['deploy-rejected'],
    meaning: (manager) =>
      `Server-side apply would change a field that the field manager ${manager} owns. If that is an earlier deploy ` +
      'of yours, or an edit by hand, add `--force-conflicts`. If it is a controller, take the field out of your manifest.',
  },
  {
    pattern: /may not add resource with an already registered id|namespace transformation produces ID conflict/g,
    codes: ['duplicate-object'],
    meaning: () =>
      'kustomize was given two objects of one kind, namespace and name, and stops even if they are alike. Flux passes ' +
      "every chart's output through it, so a chart that `helm install` accepts can fail there. Keep one copy, or " +
      'rename one. To change an object of a base, list your file under `patches`, not under `resources`.',
  },
  {
    pattern: /Resource [\w.-]*\/(\w+)\/[\w.-]*\/(\S{1,253}) appeared \d+ times among application resources/g,
    codes: ['duplicate-object'],
    meaning: (kind, name) =>
      `The Application holds the ${kind} ${name} more than once, and Argo CD syncs only the last copy. Keep one copy, ` +
      'or rename one, unless a later source is meant to override an earlier one.',
  },
  {
    pattern:
      /(?:INSTALLATION FAILED:|install failed:|\*|when creating \S{1,300}:) ([a-z][\w.-]{0,200}) (\S{1,253}) already exists/g,
    codes: ['duplicate-object'],
    meaning: (resource, name) =>
      `One of the ${resource} that were to be created, ${name}, was there already. Either it is left from an earlier ` +
      'deploy, or this deploy holds it twice, as when a chart and its subchart both render it. Then keep one copy, or rename one.',
  },
  {
    pattern: /\bno (\w{1,80}) with the name (\S{1,253}) found/g,
    codes: ['duplicate-object'],
    meaning: (kind, name) =>
      `Helm 3 found the ${kind} ${name} in the cluster, but not in the former release. That happens when an upgrade ` +
      'adds it twice: Helm creates the first copy, and stops at the second. Keep one copy, or rename one.',
  },
  {
    pattern: /\.([\w$-]{1,80}): field not declared in schema/g,
    codes: ['unknown-field'],
    meaning: (field) =>
      `${field} is not a field at that place. ${UNKNOWN_FIELD} Server-side apply, which Helm 4 uses for the releases ` +
      'that it installs, refuses it even with `--validate=false`, where Helm 3 only warned and dropped it.',
  },
  {
    pattern: /(?:strict decoding error:|Warning:|ValidationError\(\S{1,300}\):|,) unknown field ([^\s,]{1,300})/g,
    codes: ['unknown-field'],
    meaning: (path) =>
      `There is no field ${path}. ${UNKNOWN_FIELD} If the message is an error, the object was refused; if it is a ` +
      'warning, the object was stored without the field.',
  },
  {
    pattern: /mapping key (\S{1,300}) already defined/g,
    codes: ['duplicate-mapping-key'],
    meaning: (key) =>
      `A mapping has the key ${key} more than once. kubectl and Helm silently keep the last, but kustomize refuses the ` +
      "file, and so does Flux, which passes a chart's output through it. In a chart, a template often writes a " +
      'label that a helper or your values write too.',
  },
  {
    pattern: /\b(\w{1,80})\[\d+\](?:\.\w+)?: Duplicate value/g,
    codes: ['duplicate-entry'],
    meaning: (list) =>
      `An entry of ${list} repeats a key that must be unique, so the API server refuses the object. Keep one entry, ` +
      'or give the other a key of its own.' +
      (/containers/i.test(list) ? ' Containers and init containers share one set of names.' : ''),
  },
  {
    pattern: /is missing the kubectl\.kubernetes\.io\/last-applied-configuration annotation/g,
    codes: ['deploy-diverges', 'deploy-rejected'],
    meaning: () =>
      'The object was made without `kubectl apply`, such as by `kubectl create`. This first apply cannot tell what ' +
      'the old manifest held, so it deletes nothing: an entry that you removed stays, and renumbering a named port ' +
      'fails with `Duplicate value`. `kubectl replace --save-config` stores the file as it is written.',
  },
  {
    pattern: /cannot unmarshal string into Go struct field \S{0,300}[pP]ort of type int32|[pP]ort: expected numeric/g,
    codes: [],
    meaning: () =>
      'A port number is written as a string, such as `"8080"`. Take the quotes away. This is a schema error, ' +
      'not a merge-key collision, so mergelint has no rule for it.',
  },
  {
    pattern: /protocol: Unsupported value/g,
    codes: [],
    meaning: () =>
      'A `protocol` must be `TCP`, `UDP` or `SCTP`, in capitals. This is a schema error, not a merge-key ' +
      'collision, so mergelint has no rule for it.',
  },
];
