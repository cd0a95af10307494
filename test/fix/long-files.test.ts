import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chart, deployment, DUPLICATE, project } from '../cli/run';

const VALUES = 'env:\n  - { name: A, value: x }\n  - { name: A, value: x }\n';
const withPorts = (ports: string, more = '') => `${deployment(['A=1'])}          ports: [${ports}]\n${more}`;
const OBJECTS = {
  'a variable': DUPLICATE,
  'a variable three times': deployment(['A=1', 'A=1', 'A=2']),
  'a variable that is read in between': deployment(['A=1', 'B=$(A)', 'A=2']),
  'a port': withPorts('{ name: a, containerPort: 80 }, { name: b, containerPort: 80 }'),
  'a port that is used': withPorts(
    '{ name: a, containerPort: 80 }, { name: b, containerPort: 80 }',
    '          livenessProbe: { httpGet: { port: b } }\n',
  ),
  'a port name': withPorts('{ name: a, containerPort: 80 }, { name: a, containerPort: 81 }'),
  'a key': `${DUPLICATE}          env:\n            - { name: MODE, value: x }\n`,
  'the name of another object': deployment(['A=1'], 'name: other, name: api'),
};
const other = (padding: number) => deployment([`A=${'x'.repeat(padding)}`], 'name: other');
const asItem = (text: string) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;
const LAYOUTS = {
  documents: (objects: string[]) => objects.join('---\n'),
  List: (objects: string[]) => `apiVersion: v1\nitems:\n${objects.map(asItem).join('')}kind: List\n`,
  JSON: (objects: string[]) =>
    JSON.stringify(
      { apiVersion: 'v1', kind: 'List', items: objects.map((text) => parse(text, { uniqueKeys: false })) },
      undefined,
      2,
    ),
};

async function fixesIn(text: string) {
  const { findings } = (await project({ 'a.yaml': text }).run('check --format json')).json();
  return findings.map(({ code, fixes }) => [code, fixes]);
}

test.each(Object.keys(LAYOUTS))('a long file has the fixes that a short one has: %s', async (layout) => {
  let count = 0;
  for (const [name, object] of Object.entries(OBJECTS)) {
    const short = await fixesIn(LAYOUTS[layout]([other(1), object]));
    expect(await fixesIn(LAYOUTS[layout]([other(6000), object])), name).toEqual(short);
    count += short.flatMap(([, fixes]) => fixes).length;
  }
  expect(count).toBeGreaterThan(10);
});

test('every finding of a long List has its fixes', async () => {
  const objects = Array.from({ length: 120 }, (_, index) => deployment(['A=1', 'A=2'], `name: api-${index}`));
  const findings = await fixesIn(LAYOUTS.List(objects));
  expect(findings.filter(([, fixes]) => fixes.length > 0)).toHaveLength(120);
});

test('among several files, a port stays only where its own Service names it', async () => {
  const ports = '{ name: a, containerPort: 80 }, { name: b, containerPort: 80 }';
  const app = (name: string) => withPorts(ports).replace(/\bapi\b/g, name);
  const service = (name: string, port: string) =>
    `apiVersion: v1\nkind: Service\nmetadata: { name: ${name} }\n` +
    `spec: { selector: { app: ${name} }, ports: [{ port: 80, targetPort: ${port} }] }\n`;
  const { run } = project({
    'one.yaml': app('one'),
    'two.yaml': app('two'),
    'z.yaml': `${service('one', 'a')}---\n${service('two', 'b')}`,
  });
  const { findings } = (await run('check --format json')).json();
  const removals = findings.map(({ fixes }) =>
    fixes.map(({ title }) => title).filter((title) => /^Remove/.test(title)),
  );
  expect(removals).toEqual([['Remove this entry'], []]);
});

test('fix reaches the values of each chart, and each plain file, among many', async () => {
  const files = Array.from({ length: 30 }, (_, index) => [`a/${index}.yaml`, DUPLICATE]);
  const { run } = project({ ...Object.fromEntries(files), ...chart('z'), 'z/values.yaml': VALUES });
  expect((await run('fix --diff --deploy server-side')).stderr).toContain('31 fixes to 31 files');
});
