import { readFileSync } from 'node:fs';
import { join } from 'pathe';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { mergelint } from '../cli/run';
import { ARGO_FILES, argoObject } from './argocd-cases';
import { project } from './project';

const RECORDED = JSON.parse(readFileSync(join(import.meta.dirname, '../fixtures/argocd/recorded.json'), 'utf8'));

const byName = (objects) => objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));

/** The case must have the Applications and objects that Argo CD gave, or be `not-checked` where that refused it. */
export async function compareWithArgo(name: string) {
  const object = argoObject(name);
  // Only what the case deploys is written, as an overlay that nothing names would be built too.
  const isKept = (file) => name.startsWith('kustomize') || !/^(overlay|component|both)\//.test(file);
  const files = Object.fromEntries(Object.entries(ARGO_FILES).filter(([file]) => isKept(file)));
  const { root } = project({ ...files, 'sync.json': JSON.stringify(object) });
  const { deployments } = (await mergelint(root, ['list', 'sync.json', '--format', 'json'])).json();
  const recorded = RECORDED[name];
  expect(new Set(deployments.map(({ state }) => state))).toEqual(
    new Set([recorded === 'refused' ? 'not-checked' : 'checked']),
  );
  if (recorded === 'refused') return;
  const rendered = {};
  for (const { id, name: own } of deployments) {
    const { stdout } = await mergelint(root, ['render', 'sync.json', '--deployment', id]);
    const objects = parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
    if (objects.length > 0) rendered[own] = byName([...(rendered[own] ?? []), ...objects]);
  }
  expect(rendered).toEqual(
    Object.fromEntries(Object.entries(recorded).map(([own, objects]) => [own, byName(objects)])),
  );
}
