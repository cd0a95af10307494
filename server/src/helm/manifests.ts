import type { DocumentCache } from '../syntax/yaml/documents';
import type { YamlFault } from '../syntax/yaml/faults';
import type { YamlDocument } from '../syntax/yaml/parse';
import { fieldOf, pairsAt, type YamlNode } from '../syntax/yaml/tree';
import { compareText } from '../base/order';
import type { Span } from '../base/span';
import { textAt } from './chart/metadata';
import type { TemplateFile } from './engine/templates';
import type { Text } from './go/value';
import { RenderedDocument } from './trace/document';

const INSTALL_ORDER = new Map(
  `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount
  Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole
  ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service DaemonSet
  Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress
  APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration`
    .split(/\s+/)
    .map((kind, rank) => [kind, rank]),
);
const HOOK_EVENT = /^\s*((pre|post)-(install|delete|upgrade|rollback)|test|test-success)\s*$/i;

/** Cuts a template's output as Helm does: at every line that starts with three dashes, whatever follows them. */
export function splitOutput(cache: DocumentCache, { name, origin }: TemplateFile, output: Text): RenderedDocument[] {
  const text = output.value;
  const spans: Span[] = [];
  const afterSpace = (offset: number): number => text.length - text.slice(offset).trimStart().length;
  let start = afterSpace(0);
  if (text.startsWith('---', start)) start = afterSpace(start + 3);
  while (start < text.length) {
    const marker = text.indexOf('\n---', start);
    spans.push({ start, end: marker < 0 ? text.length : start + text.slice(start, marker).trimEnd().length });
    start = marker < 0 ? text.length : afterSpace(marker + 4);
  }
  return spans.map(
    ({ start, end }) => new RenderedDocument(cache.parse(text.slice(start, end)), name, output, start, origin),
  );
}

/** Why Helm would refuse a rendered document. */
export function findOutputFault({ root, faults }: YamlDocument): YamlFault | undefined {
  if (faults[0]) return faults[0];
  const isSet = (node: YamlNode | undefined): node is YamlNode =>
    node !== undefined && !(node.kind === 'scalar' && node.value === null);
  const noMapping = [root, fieldOf(root, 'metadata'), fieldOf(root, 'metadata', 'annotations')]
    .filter(isSet)
    .find((node) => node.kind !== 'mapping');
  if (noMapping) return { ...noMapping, message: 'a mapping is expected here' };
  const annotations = pairsAt(fieldOf(root, 'metadata'), 'annotations').map(({ value }) => value);
  const strings = [
    fieldOf(root, 'apiVersion'),
    fieldOf(root, 'kind'),
    fieldOf(root, 'metadata', 'name'),
    ...annotations,
  ];
  const noString = strings.filter(isSet).find((node) => node.kind !== 'scalar');
  return noString && { ...noString, message: 'a string is expected here' };
}

function hookEvents({ root }: YamlDocument): string[] | undefined {
  const hook = fieldOf(root, 'metadata', 'annotations', 'helm.sh/hook');
  return hook && textAt(hook).split(',');
}

export function isTestHook({ document }: RenderedDocument): boolean {
  return hookEvents(document)?.some((event) => /^\s*test(-success)?\s*$/i.test(event)) === true;
}

/** By kind and then by template, with hooks last. Helm drops a hook whose event it does not know. */
export function inInstallOrder(documents: readonly RenderedDocument[]): RenderedDocument[] {
  return documents
    .map((rendered) => {
      const kind = textAt(rendered.document.root, 'kind');
      return {
        rendered,
        kind,
        rank: INSTALL_ORDER.get(kind) ?? INSTALL_ORDER.size,
        events: hookEvents(rendered.document),
      };
    })
    .filter(({ events }) => !events || events.every((event) => HOOK_EVENT.test(event)))
    .sort(
      (a, b) =>
        Number(!b.events) - Number(!a.events) ||
        a.rank - b.rank ||
        compareText(a.kind, b.kind) ||
        compareText(a.rendered.templatePath, b.rendered.templatePath),
    )
    .map(({ rendered }) => rendered);
}

/** What `helm template` prints, and the offset in it of each document's text. */
export function printManifests(documents: readonly { document: YamlDocument; templatePath: string }[]): {
  text: string;
  starts: number[];
} {
  const lastObject = documents.findLastIndex(({ document }) => !hookEvents(document));
  let text = lastObject < 0 ? '\n' : '';
  const starts = documents.map(({ document, templatePath }, index) => {
    text += `---\n# Source: ${templatePath}\n`;
    const start = text.length;
    text += `${index === lastObject ? document.text.trimEnd() : document.text}\n`;
    return start;
  });
  return { text, starts };
}
