import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { keyedListsOf } from '../../server/src/kube/lists';
import { resourcesIn } from '../../server/src/kube/resource';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { overlayDiverges } from '../../server/src/rules/overlay-diverges';
import { createOverlayBuilder } from '../../server/src/kustomize/build';
import { NotAvailable } from '../../server/src/kustomize/omissions';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import type { Host } from '../../server/src/base/host';
import type { SourceSpan } from '../../server/src/base/span';
import { memoryFiles } from '../support/memory-files';
import type { Case } from './cases';
import type { PartialCase } from './partial-cases';

export const table = createSchemaTable();
const notDownloaded = () => {
  throw new NotAvailable({ cause: 'the entry is remote', remedy: 'Download it.' });
};
export const REQUEST = {
  root: '/repo',
  table,
  source: '/repo/overlay/kustomization.yaml',
  locateUrl: notDownloaded,
  renderChart: notDownloaded,
};
export const RECORDINGS = new URL('../fixtures/kustomize/recorded.json', import.meta.url);

/** Answers as kustomize did for that case. test/lab/kustomize.test.ts holds the recordings to the real program. */
export function recorded(name: string): Host['runOnCopy'] {
  const { stdout, stderr } = JSON.parse(readFileSync(RECORDINGS, 'utf8'))[name];
  return async () => ({ status: stderr ? 1 : 0, stdout: Buffer.from(stdout), stderr });
}

export const PARTIAL_RECORDINGS = new URL('../fixtures/kustomize/recorded-partial.json', import.meta.url);

/** As `recorded`, for a build that takes several runs. */
export function recordedRuns(name: string): Host['runOnCopy'] {
  const runs = JSON.parse(readFileSync(PARTIAL_RECORDINGS, 'utf8'))[name];
  return async () => {
    const { stdout, stderr } = runs.shift();
    return { status: stderr ? 1 : 0, stdout: Buffer.from(stdout), stderr };
  };
}

/** Holds a build to a case of partial-cases.ts. */
export function expectPartial(built, { objects, problems, findings = [] }: PartialCase) {
  expect(built.problems).toEqual(saying(...problems));
  expect(built.resources.map(({ kind, name }) => `${kind}/${name}`).sort()).toEqual(objects);
  expect(built.findings).toEqual(saying(...findings));
  expect(built.isBuilt).toBe(objects.length > 0);
  expect(built.text).not.toContain('mergelint');
  if (built.isBuilt) expect(JSON.stringify(built.problems)).not.toContain('not built');
}

export function inRepository(contents: Case['files']) {
  return memoryFiles(Object.fromEntries(Object.entries(contents).map(([path, text]) => [`/repo/${path}`, text])));
}

export async function build(contents: Case['files'], runOnCopy: Host['runOnCopy'], files = inRepository(contents)) {
  const builder = createOverlayBuilder({ runOnCopy } as Host, new DocumentCache());
  const result = await builder(files, REQUEST);
  const placeOf = ({ file, start }: SourceSpan) =>
    `${file.slice('/repo/'.length)}:${files.text(file)!.slice(0, start).split('\n').length}`;
  const resources = result.documents.flatMap(resourcesIn);
  const findings = resources.flatMap((resource) => {
    const { originOf } = resource.source;
    const schema = table(resource.apiVersion, resource.kind);
    return [...overlayDiverges.check!({ resource, schema, lists: keyedListsOf(table, resource), deploy: {} })].map(
      (hazard) => [
        placeOf(originOf(hazard.at)),
        hazard.key,
        hazard.message({ where: (node) => placeOf(originOf(node)), rolloutStep: () => '' }),
      ],
    );
  });
  const problems = result.problems.map(({ at, kind, reason }) => [placeOf(at), kind, reason]);
  return { ...result, resources, findings, problems, placeOf };
}

/** Matches findings or problems whose last member holds the given words. */
export function saying(...expected: string[][]) {
  return expected.map(([place, key, words]) => [place, key, expect.stringContaining(words!)]);
}
