import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import table from '../../server/src/kube/schema/built-in.json';
import { builtInShape, createSchemaTable } from '../../server/src/kube/schema/table';
import { findKeyedLists } from '../../server/src/predict/entries';
import { spell } from '../../server/src/predict/path';
import { PREVIEW_SAMPLES, SAMPLES } from '../kube/schema-samples';
import { acceptedNames, createNamespace } from '../support/cluster';

const schemas = createSchemaTable();
const listsIn = (object) => findKeyedLists(object, schemas(object.apiVersion, object.kind).shape);

test('the table says who refuses a repeat in each list', () => expectRefusalsAsInTable(SAMPLES));

test('the samples hold every keyed list that a manifest can create', () => {
  const tried = new Set([...SAMPLES, ...PREVIEW_SAMPLES].flatMap(listsIn).map(({ keys }) => keys));
  const untried = Object.entries(table.types).flatMap(([fullName, { fields = {} }]) => {
    const type = fullName.split('.').at(-1);
    const keyed = Object.keys(fields).filter((field) => fields[field].mapKeys);
    return keyed
      .filter((field) => !tried.has(builtInShape(type).fields.get(field).keys))
      .map((field) => `${type}.${field}`);
  });
  // The server refuses any new object that has one of these, with or without a repeat.
  expect(untried.filter((list) => !/^ComponentStatus\.|ephemeralContainer/i.test(list))).toEqual([]);
});

describe('with every API switched on', () => {
  const env = { ...process.env, ALL_APIS: '1', PORT: String(Number(process.env.PORT ?? 16443) + 1000) };
  const cluster = (verb) => execFileSync('scripts/cluster', [verb], { env, encoding: 'utf8' });
  beforeAll(() => void vi.stubEnv('KUBECONFIG', /KUBECONFIG=(.*)/.exec(cluster('up'))[1]));
  afterAll(() => {
    vi.unstubAllEnvs();
    cluster('down');
  });

  test('the committed table is what the script generates', () => {
    const generated = execFileSync('npx', ['tsx', 'scripts/generate-built-in-table.ts'], { encoding: 'utf8' });
    expect(generated).toBe(readFileSync('server/src/kube/schema/built-in.json', 'utf8'));
  });

  test('the table says who refuses a repeat in each preview list', () => expectRefusalsAsInTable(PREVIEW_SAMPLES));
});

/** Tries each sample as it is, and with a repeat in each of its lists in turn. */
function expectRefusalsAsInTable(samples) {
  const trials = samples.flatMap((sample) => [
    { label: sample.kind, object: structuredClone(sample), expected: 'none' },
    ...listsIn(sample).flatMap(({ keys, path }, index) => {
      const withTwins = (expected, field?) => {
        const object = JSON.parse(JSON.stringify(sample));
        const { entries } = listsIn(object)[index];
        const twins = ['one', 'other'].map((value) => (field ? { ...entries[0], [field]: value } : entries[0]));
        entries.splice(0, 1, ...twins);
        return { label: `${sample.kind} ${spell(path)}`, object, expected };
      };
      if (keys.toldApartBy) return [withTwins('all'), withTwins(keys.repeatRefusedBy, keys.toldApartBy)];
      // Names that differ keep the ports of a Service from failing for another reason, and owners from being dropped.
      const namesDiffer = sample.kind === 'Service' || keys.patchKey === 'uid';
      return [withTwins(keys.repeatRefusedBy, namesDiffer ? 'name' : undefined)];
    }),
  ]);
  trials.forEach(({ object }, index) => {
    const isCrd = object.kind === 'CustomResourceDefinition';
    if (isCrd) object.spec.names.plural = `sample${index}`;
    object.metadata = { ...object.metadata, name: isCrd ? `sample${index}.${object.spec.group}` : `sample${index}` };
  });
  const objects = trials.map(({ object }) => object);
  const dryRun = ['--dry-run=server', '--namespace', createNamespace()];
  const created = acceptedNames(['create', ...dryRun], objects);
  const applied = acceptedNames(['apply', '--server-side', ...dryRun], objects);
  const refusedBy = (name) =>
    applied.has(name) ? (created.has(name) ? 'none' : 'create') : created.has(name) ? 'server-side' : 'all';
  expect(trials.map(({ label, object }) => `${label}: ${refusedBy(object.metadata.name)}`)).toEqual(
    trials.map(({ label, expected }) => `${label}: ${expected}`),
  );
}
