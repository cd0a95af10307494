import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runOnCopy } from '../../server/src/host/programs';
import type { Host } from '../../server/src/text/host';
import { build, RECORDINGS, saying } from '../kustomize/build';
import { CASES, FAILURES, type Case } from '../kustomize/cases';

const onlyKubectl: Host['runOnCopy'] = async (program, args, copy) =>
  program === 'kubectl' ? runOnCopy(program, args, copy) : undefined;

async function buildUntouched(files: Case['files']) {
  const copy = new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  return (await runOnCopy('kustomize', ['build', 'overlay', '--load-restrictor', 'LoadRestrictionsNone'], copy))!;
}

test('the recordings are what kustomize prints, and marking the inputs changes nothing else', async () => {
  const recordings: Record<string, { stdout: string; stderr: string }> = {};
  for (const [name, { files }] of Object.entries({ ...CASES, ...FAILURES })) {
    const { documents, isBuilt } = await build(files, async (...args) => {
      const result = (await runOnCopy(...args))!;
      const stderr = result.status
        ? result.stderr.replace(/[^\s'"]*mergelint-\w{6}\/workspace/g, '/copy/workspace')
        : '';
      recordings[name] = { stdout: Buffer.from(result.stdout).toString(), stderr };
      return result;
    });
    const untouched = await buildUntouched(files);
    expect(isBuilt, name).toBe(untouched.status === 0);
    expect(documents.map(({ document }) => document.text).join('---\n'), name).toBe(
      Buffer.from(untouched.stdout).toString(),
    );
  }
  await expect(`${JSON.stringify(recordings, null, 2)}\n`).toMatchFileSnapshot(fileURLToPath(RECORDINGS));
});

test.each(Object.entries(CASES))(
  'kubectl builds %s alike, and the API server agrees',
  async (_name, { files, findings, refusal }) => {
    const built = await build(files, onlyKubectl);
    expect(built.findings).toEqual(saying(...findings));
    const input = built.documents.map(({ document }) => document.text).join('---\n');
    const { status, stderr } = spawnSync('kubectl', ['create', '--dry-run=server', '-f', '-'], {
      input,
      encoding: 'utf8',
    });
    if (refusal) expect(stderr).toContain(refusal);
    else expect(status, stderr).toBe(0);
  },
);
