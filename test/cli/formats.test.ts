import { describe, expect, test } from 'vitest';
import { BROKEN, CLEAN, deployment, DUPLICATE, mergelint, project, TEMPLATE } from './run';

const REPOSITORY = { '.git/HEAD': '', 'apps/my api.yaml': DUPLICATE };

describe('sarif', () => {
  const runIn = async (folder: string) => (await mergelint(folder, ['check', '--format', 'sarif'])).json().runs[0];

  test('a result has its region, its related place and its rule, with paths from the root', async () => {
    const { results, tool } = await runIn(`${project(REPOSITORY).folder}/apps`);
    const [{ ruleIndex, level, locations, relatedLocations }] = results;
    expect(level).toBe('warning');
    expect(locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: 'apps/my%20api.yaml', uriBaseId: '%SRCROOT%' },
      region: { startLine: 13, startColumn: 21, endLine: 13, endColumn: 25 },
    });
    expect(relatedLocations[0].physicalLocation.region.startLine).toBe(11);
    expect(tool.driver.rules[ruleIndex]).toMatchObject({ id: 'duplicate-env', help: { markdown: expect.any(String) } });
  });

  test('a fingerprint survives moved lines, and tells equal findings apart', async () => {
    const { folder, write } = project(REPOSITORY);
    const hashes = async () =>
      (await runIn(folder)).results.map((each) => each.partialFingerprints.primaryLocationLineHash);
    const [first] = await hashes();
    write('apps/my api.yaml', deployment(['ZONE=a', 'MODE=b', 'MODE=c', 'MODE=d']));
    expect(await hashes()).toEqual([first, first.replace(':1', ':2')]);
  });

  test('past 25,000 results, the mildest are left out', async () => {
    const { run } = project({ 'a.yaml': deployment(Array(25_001).fill('A=b')), 'z.yaml': BROKEN });
    const { json, stderr } = await run('check --format sarif');
    const { results } = json().runs[0];
    expect([results.length, results[0].ruleId]).toEqual([25_000, 'not-checked']);
    expect(stderr).toContain('Left out');
  });
});

describe('github', () => {
  test('annotations are escaped, worst first', async () => {
    const { run } = project({ 'a.yaml': TEMPLATE, 'b,100%.yaml': deployment(['A%0A=1', 'A%0A=2']), 'c.yaml': BROKEN });
    const lines = (await run('check --format github')).stdout.split('\n');
    expect(lines.map((line) => line.split(' ')[0])).toEqual(['::error', '::warning', '::notice', 'Checked', '']);
    expect(lines[1]).toContain(
      'file=b%2C100%25.yaml,line=13,endLine=13,col=21,endColumn=25,title=mergelint (duplicate-env)::b,100%25.yaml:13: `A%250A`',
    );
  });

  test('every finding is added to the job summary, as text', async () => {
    const { run, read } = project({ 'a.yaml': deployment(Array(13).fill('a|<b>=1')), 'summary.md': 'Earlier.\n' });
    await run('check --format github', { environment: { GITHUB_STEP_SUMMARY: 'summary.md' } });
    expect(read('summary.md')).toMatch(/^Earlier\.\n\n## mergelint/);
    expect(read('summary.md').match(/^\| warning \| `a.yaml:\d+` \| `duplicate-env` \| `a\\\|<b>` /gm)).toHaveLength(
      12,
    );
  });
});

describe('junit', () => {
  test('cases fail where the command does', async () => {
    const { run } = project({ 'a.yaml': deployment(['a<&=1', 'a<&=2']), 'b.yaml': BROKEN, 'c.yaml': TEMPLATE });
    const { stdout } = await run('check --format junit');
    expect(stdout).toContain('<testsuites name="mergelint" tests="3" failures="1" errors="1" skipped="1">');
    expect(stdout).toContain('<failure message="`a&lt;&amp;` is set twice');
    expect((await run('check --format junit --fail-on error --strict')).stdout).toContain('failures="0" errors="2"');
  });

  test('a clean run has one case that passes', async () => {
    const { stdout } = await project({ 'a.yaml': CLEAN }).run('check --format junit');
    expect(stdout).toMatch(/tests="1" failures="0"[^]*<testcase name="Checked 1 object[^>]*\/>/);
  });
});
