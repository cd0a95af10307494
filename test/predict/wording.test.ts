import { expect, test } from 'vitest';
import { keyedListsOf } from '../../server/src/kube/lists';
import { resourcesIn } from '../../server/src/kube/resource';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { deployDiverges } from '../../server/src/rules/deploy-diverges';
import { deployRejected } from '../../server/src/rules/deploy-rejected';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { deployment, env } from './objects';

function messagesOf(rule, deploy, before: string, after: string) {
  const [baseline, resource] = [before, after].map((text) => {
    const document = new DocumentCache().parse(JSON.stringify(deployment({ env: env(text) })));
    return resourcesIn({ document, originOf: () => undefined! })[0]!;
  });
  const table = createSchemaTable();
  const input = {
    schema: table('apps/v1', 'Deployment'),
    deploy,
    baseline,
    resource,
    lists: keyedListsOf(table, resource!),
  };
  return [...rule.check(input)].map(({ message }) => message({ rolloutStep: (rollouts) => `[${rollouts}]` }));
}

test('a blocked Argo CD application is reported with its cause', () => {
  const deploy = { tool: 'argo-cd', method: 'server-side', deployedWith: 'client-side' };
  expect(messagesOf(deployRejected, deploy, 'A=1 A=2', 'A=2')).toEqual([
    expect.stringMatching(
      /^Argo CD will not sync this change: .* has A twice in the live object.*\[server-side-forced/,
    ),
  ]);
});

test('a worst case is not stated as certain', () => {
  const twelve = `A=1 A=2 ${[...'BCDEFGHIJK'].map((name) => `${name}=1`).join(' ')}`;
  expect(messagesOf(deployDiverges, {}, twelve, `${twelve} L=1`)).toEqual([
    expect.stringMatching(/ may store `A` .* more than 12 entries, a patch may hit either/),
  ]);
});
