import { spawnSync } from 'node:child_process';
import { isMap, isSeq, parseAllDocuments } from 'yaml';
import type { Finding } from '../../server/src/check/finding';

/** Whether real Helm, given a finding's arguments, prints its key twice in its list. It uses none of our rules. */
export function isShownByHelm(helm: string, chart: string, { when, resource, list, key }: Finding): boolean {
  const values = [...when.valuesFiles.flatMap((file) => ['-f', file]), ...when.set.flatMap((each) => ['--set', each])];
  const { status, stdout } = spawnSync(helm, ['template', chart, ...values], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return status === 0 && hasRepeat(stdout, { resource, list, key });
}

export function hasRepeat(manifests: string, { resource, list, key }: Pick<Finding, 'resource' | 'list' | 'key'>) {
  // Ports, port names and containers must differ across a whole pod.
  const isPodWide = /ontainers(\[\d+\]\.ports)?$/.test(list);
  const path = (isPodWide ? list.replace(/\.(initC|c)ontainers.*/, '') : list).match(/[^.[\]]+/g) ?? [];
  return parseAllDocuments(manifests, { uniqueKeys: false })
    .flatMap(({ contents }) => [contents, ...childrenAt(contents, 'items').flatMap((list) => list?.items ?? [])])
    .filter((object) => resource.startsWith(`${childrenAt(object, 'kind').at(-1)}/`))
    .flatMap((object) => path.reduce((nodes, step) => nodes.flatMap((node) => childrenAt(node, step)), [object]))
    .some((node) => {
      const lists = isPodWide ? listsOfPod(node, list.endsWith('ports')) : [node];
      return lists.flatMap(keysIn).filter((keys) => keys.includes(key)).length > 1;
    });
}

function childrenAt(node, step: string) {
  if (isSeq(node)) return node.items.slice(Number(step), Number(step) + 1);
  return isMap(node) ? node.items.filter((pair) => String(pair.key) === step).map((pair) => pair.value) : [];
}

function listsOfPod(pod, isPorts: boolean) {
  const lists = [...childrenAt(pod, 'initContainers'), ...childrenAt(pod, 'containers')].filter(isSeq);
  return isPorts ? lists.flatMap(({ items }) => items.flatMap((container) => childrenAt(container, 'ports'))) : lists;
}

/** For each pair of a mapping its key, and for each entry of a list the values of its fields. */
function keysIn(node): string[][] {
  if (isMap(node)) return node.items.map((pair) => [String(pair.key)]);
  if (!isSeq(node)) return [];
  return node.items.map((item) => (isMap(item) ? item.items.map((pair) => String(pair.value)) : [String(item)]));
}
