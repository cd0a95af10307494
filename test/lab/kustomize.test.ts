import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runOnCopy } from '../../server/src/host/programs';
import { itemsAt, toData } from '../../server/src/syntax/yaml/tree';
import type { Host } from '../../server/src/base/host';
import { build, expectPartial, PARTIAL_RECORDINGS, RECORDINGS, saying } from '../kustomize/build';
import { CASES, FAILURES, overlay, type Case } from '../kustomize/cases';
import { PARTIAL_CASES } from '../kustomize/partial-cases';

const onlyKubectl: Host['runOnCopy'] = async (program, args, copy) =>
  program === 'kubectl' ? runOnCopy(program, args, copy) : undefined;

async function buildUntouched(files: Case['files']) {
  const copy = new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
  return (await runOnCopy('kustomize', ['build', 'overlay', '--load-restrictor', 'LoadRestrictionsNone'], copy))!;
}

const recording =
  (record): Host['runOnCopy'] =>
  async (...args) => {
    const result = (await runOnCopy(...args))!;
    // A failed merge prints an address in memory.
    const stderr = result.stderr
      .replace(/[^\s'"]*mergelint-\w{6}\/workspace/g, '/copy/workspace')
      .replace(/0x\w{8,}/g, '0x0');
    record({ stdout: Buffer.from(result.stdout).toString(), stderr: result.status ? stderr : '' });
    return result;
  };

test('the recordings of partial builds are what kustomize prints', async () => {
  const recordings = {};
  for (const [name, { files }] of Object.entries(PARTIAL_CASES)) {
    recordings[name] = [];
    await build(
      files,
      recording((run) => recordings[name].push(run)),
    );
  }
  await expect(`${JSON.stringify(recordings, null, 2)}\n`).toMatchFileSnapshot(fileURLToPath(PARTIAL_RECORDINGS));
});

test.each(Object.entries(PARTIAL_CASES))('kubectl builds the partial overlay %s alike', async (_name, expected) => {
  expectPartial(await build(expected.files, onlyKubectl), expected);
});

test('the recordings are what kustomize prints, and marking the inputs changes nothing else', async () => {
  const recordings: Record<string, { stdout: string; stderr: string }> = {};
  for (const [name, { files }] of Object.entries({ ...CASES, ...FAILURES })) {
    const { text, isBuilt } = await build(
      files,
      recording((run) => (recordings[name] = run)),
    );
    const untouched = await buildUntouched(files);
    expect(isBuilt, name).toBe(untouched.status === 0);
    expect(text, name).toBe(Buffer.from(untouched.stdout).toString());
  }
  await expect(`${JSON.stringify(recordings, null, 2)}\n`).toMatchFileSnapshot(fileURLToPath(RECORDINGS));
});

test.each(Object.entries(CASES))(
  'kubectl builds %s alike, and the API server agrees',
  async (_name, { files, findings, refusal }) => {
    const built = await build(files, onlyKubectl);
    expect(built.findings).toEqual(saying(...findings));
    const input = built.text;
    const { status, stderr } = spawnSync('kubectl', ['create', '--dry-run=server', '-f', '-'], {
      input,
      encoding: 'utf8',
    });
    if (refusal) expect(stderr).toContain(refusal);
    else expect(status, stderr).toBe(0);
  },
);

interface Port {
  port: number;
  protocol?: string;
  targetPort?: number;
  $patch?: string;
}

/** What the author means: ports are told apart by number and protocol, and a patch changes only what it names. */
function intended(base: Port[], patch: Port[]) {
  const isSame = (a: Port, b: Port) => a.port === b.port && (a.protocol ?? 'TCP') === (b.protocol ?? 'TCP');
  const kept = base.filter((port) => !patch.some((change) => isSame(port, change)));
  return [...kept, ...patch.filter((change) => !change.$patch)];
}

test('a Service has a finding exactly where its ports do not come out as meant', async () => {
  const key = { port: fc.constantFrom(53, 80), protocol: fc.constantFrom(undefined, 'TCP', 'UDP') };
  const selector = ({ port, protocol }: Port) => `${port}/${protocol ?? 'TCP'}`;
  const change = fc.record({ ...key, $patch: fc.constantFrom(undefined, undefined, 'delete') });
  const lists = fc.tuple(
    fc.uniqueArray(fc.record(key), { selector, minLength: 1 }),
    fc.uniqueArray(change, { selector, maxLength: 2 }),
  );
  const samples = fc
    .sample(lists)
    .map((sides) =>
      sides.map((ports, side) => ports.map((port, index) => ({ ...port, targetPort: 10 * side + index + 1 }))),
    );
  const stream = (side: number) =>
    samples
      .map((sides, index) =>
        JSON.stringify({
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { name: `s${index}` },
          spec: { ports: sides[side] },
        }),
      )
      .join('\n---\n');
  const { resources } = await build(overlay(stream(0), stream(1)), runOnCopy);
  expect(resources).toHaveLength(samples.length);
  const summary = (ports: Port[]) =>
    ports
      .map((port) => `${selector(port)} ${port.targetPort}`)
      .sort()
      .join();
  for (const { name, root, source } of resources) {
    const [base, patch] = samples[Number(name.slice(1))]!;
    const ports = itemsAt(root, 'spec', 'ports').map(toData) as unknown as Port[];
    const isAsMeant = summary(ports) === summary(intended(base!, patch!));
    expect.soft(source.divergences!.length === 0, JSON.stringify({ base, patch, ports })).toBe(isAsMeant);
  }
});
