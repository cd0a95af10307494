import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { join } from 'pathe';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { createHost } from '../../server/src/host/host';
import { EditedFiles } from '../../server/src/base/edited-files';
import { NO_FILES } from '../../server/src/base/files';
import { makeFolder } from '../support/folder';
import { eventually, FULL_CLIENT, startEditor } from './editor';
import { CHART, CLEAN, deployment, DUPLICATE } from './samples';

test('a finding has its version, code, place and other entry, and the entry with no effect is faded', async () => {
  const editor = await startEditor({ 'app.yaml': DUPLICATE });
  await editor.open('app.yaml');
  const range = (line, from, lastLine, to) => ({
    start: { line, character: from },
    end: { line: lastLine, character: to },
  });
  expect(editor.publications('app.yaml').at(-1)).toMatchObject({
    version: 1,
    diagnostics: [
      {
        source: 'mergelint',
        code: 'duplicate-env',
        severity: 2,
        range: range(15, 20, 15, 24),
        relatedInformation: [{ location: { uri: editor.uri('app.yaml'), range: range(13, 20, 13, 24) } }],
      },
      { severity: 4, tags: [1], range: range(13, 14, 14, 25) },
    ],
  });
  await editor.replace('app.yaml', 'MODE', 'LEVEL');
  expect(editor.publications('app.yaml').at(-1)).toMatchObject({ version: 2, diagnostics: [] });
});

test('edits that are already waiting are checked together', async () => {
  const editor = await startEditor({ 'app.yaml': DUPLICATE });
  await editor.open('app.yaml');
  for (let edit = 0; edit < 100; edit++) editor.splice('app.yaml', 0, 0, '\n');
  await eventually(() => editor.publications('app.yaml').at(-1).version).toBe(101);
  expect(editor.publications('app.yaml').length).toBeLessThan(20);
});

test('the built program serves a client that declares nothing and has no folder', async () => {
  const program = join(import.meta.dirname, '../../dist/mergelint.js');
  const initialize = { workspaceFolders: null };
  const editor = await startEditor({ 'app.yaml': DUPLICATE }, { program, capabilities: {}, initialize });
  await editor.open('app.yaml');
  expect(editor.diagnostics('app.yaml').map(({ code }) => code)).toEqual(['duplicate-env']);
  await editor.apply((await editor.action('app.yaml', 'name: |MODE', 'Remove the earlier')).edit);
  expect(editor.text('app.yaml')).toBe(CLEAN);
  expect(editor.diagnostics('app.yaml')).toEqual([]);
  const methods = new Set(editor.messages.map(({ method }) => method));
  expect(methods).toEqual(new Set(['window/logMessage', 'textDocument/publishDiagnostics']));
});

test('a syntax error is left to the YAML extension while the file is open, and the status names it', async () => {
  const editor = await startEditor({ 'app.yaml': `${DUPLICATE}---\napiVersion: v1\nkind: Pod\nspec: [\n` });
  await eventually(() => editor.diagnostics('app.yaml').map(({ code }) => code)).toContain('not-checked');
  await editor.open('app.yaml');
  expect(editor.marks('app.yaml')).toEqual(['duplicate-env:16']);
  expect((await editor.status('app.yaml')).notChecked).toEqual([expect.stringMatching(/^Line \d+: .*not valid YAML/)]);
});

test.each(['untitled:Untitled-1', 'file://', 'k8smsx://cluster/deployment-api.yaml?ns=shop'])(
  'the buffer %s is checked with the settings of the folder, and cleared when it closes',
  async (uri) => {
    const editor = await startEditor({ '.mergelint.yaml': 'deploy: server-side\n' });
    await editor.open(uri, DUPLICATE);
    expect(editor.diagnostics(uri)[0]).toMatchObject({ severity: 1, relatedInformation: [{ location: { uri } }] });
    editor.close(uri);
    await eventually(() => editor.diagnostics(uri)).toEqual([]);
  },
);

test("git's copy of a file is not checked", async () => {
  const editor = await startEditor({ 'app.yaml': CLEAN });
  await editor.open(editor.uri('app.yaml').replace('file:', 'git:'), DUPLICATE);
  await editor.open('app.yaml');
  expect(editor.received('textDocument/publishDiagnostics').flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
});

test.each([
  ['C:/my work', 'file:///c%3A/my%20work'],
  ['C:/my work', 'file:///C:/my%20work/'],
  ['//server/share/work', 'file://server/share/work'],
  ['/Users/me/a+b', 'file:///Users/me/a%2bb'],
])('files in %s are named as the client spells %s', async (root, uri) => {
  const texts = new Map(Object.entries(CHART).map(([name, text]) => [`${root}/${name}`, text]));
  const host = { ...createHost(), disk: new EditedFiles(NO_FILES, texts), walk: async () => [...texts.keys()] };
  const editor = await startEditor({}, { host, initialize: { workspaceFolders: [{ uri, name: 'work' }] } });
  const spelled = (name) => `${uri.replace(/\/$/, '')}/chart/${name}`;
  await eventually(() => editor.marks(spelled('values-prod.yaml'))).toEqual(['duplicate-env:2']);

  const otherSpelling = spelled('values%2Dprod.yaml');
  await editor.open(otherSpelling, CHART['chart/values-prod.yaml']);
  expect(editor.marks(spelled('values-prod.yaml'))).toEqual([]);
  const [{ relatedInformation }] = editor.diagnostics(otherSpelling);
  expect(relatedInformation[0].location.uri).toBe(spelled('templates/deployment.yaml'));
});

test('a byte order mark in a buffer counts as a column of the first line', async () => {
  const env = [{ name: 'A' }, { name: 'A' }];
  const text = `\uFEFF${JSON.stringify({ apiVersion: 'v1', kind: 'Pod', spec: { containers: [{ name: 'app', env }] } })}`;
  const editor = await startEditor();
  await editor.open('pod.json', text);
  expect(editor.diagnostics('pod.json')[0].range.start.character).toBe(text.lastIndexOf('"A"'));
  await editor.apply((await editor.action('pod.json', '"|A"', 'Remove this copy')).edit);
  expect(editor.text('pod.json')).toBe(text.replace(',{"name":"A"}', ''));
});

test('typing in a template renews the findings in a values file that is not open', async () => {
  const editor = await startEditor(CHART);
  await editor.open('chart/templates/deployment.yaml');
  expect(editor.marks('chart/values-prod.yaml')).toEqual(['duplicate-env:2']);
  await editor.replace('chart/templates/deployment.yaml', 'LOG_LEVEL', 'VERBOSITY');
  expect(editor.marks('chart/values-prod.yaml')).toEqual([]);
  editor.close('chart/templates/deployment.yaml');
  await eventually(() => editor.marks('chart/values-prod.yaml')).toEqual(['duplicate-env:2']);
});

test.each([true, false])('an entry in a chart archive gets no dead link (previews: %s)', async (readsPreviews) => {
  const tar = create({ cwd: makeFolder(CHART), sync: true }, ['chart']).read();
  const files = {
    'shop.tgz': gzipSync(tar),
    '.mergelint.yaml': 'stacks: [{ chart: shop.tgz, values: [prod.yaml] }]\n',
    'prod.yaml': CHART['chart/values-prod.yaml'],
  };
  const editor = await startEditor(files, { capabilities: readsPreviews ? FULL_CLIENT : {} });
  await editor.open('prod.yaml');
  const [{ location, message }] = editor.diagnostics('prod.yaml')[0].relatedInformation;
  if (readsPreviews) {
    expect(await editor.preview(location.uri)).toBe(CHART['chart/templates/deployment.yaml']);
    expect(location.range.start.line).toBe(13);
  } else {
    expect(location.uri).toBe(editor.uri('prod.yaml'));
    expect(message).toContain('Line 14 of `deployment.yaml`, in a chart archive');
  }
});

test('of thousands of findings the first are sent, with a count of the rest, and fixes are few', async () => {
  const editor = await startEditor({}, { capabilities: {} });
  await editor.open('app.yaml', deployment(`env:${'\n  - name: A'.repeat(1501)}`));
  const diagnostics = editor.diagnostics('app.yaml');
  expect(diagnostics).toHaveLength(1000);
  expect(diagnostics.at(-1).message).toContain('501 more findings');
  const actions = await editor.request('textDocument/codeAction', {
    textDocument: { uri: editor.uri('app.yaml') },
    range: { start: { line: 0, character: 0 }, end: { line: 2000, character: 0 } },
    context: { diagnostics: [] },
  });
  expect(actions.filter(({ title }) => title.startsWith('Suppress'))).toHaveLength(1);
});

const fragments = ['\n', '  ', '- name: MODE\n', '  - name: LOG_LEVEL\n', '---\n', '#', '"', '{{', 'é😀', '\r\n', ''];
const splices = fc.array(
  fc.record({ at: fc.nat(), length: fc.nat(12), text: fc.constantFrom(...fragments), waits: fc.boolean() }),
  { minLength: 1, maxLength: 6 },
);

test.each(['app.yaml', 'chart/values-prod.yaml', 'chart/templates/deployment.yaml'])(
  'each version of an edited %s gets the findings of a fresh one, and never those of another version',
  async (name) => {
    const files = { ...CHART, 'app.yaml': `${DUPLICATE}---\n${DUPLICATE.replaceAll('api\n', 'web\n')}` };
    const root = makeFolder(files);
    const edited = await startEditor({}, { root });
    await fc.assert(
      fc.asyncProperty(splices, async (steps) => {
        await edited.open(name, files[name]);
        edited.messages.length = 0;
        const textByVersion = new Map([[1, files[name]]]);
        for (const { at, length, text, waits } of steps) {
          const now = edited.text(name);
          const offsets = [...now.matchAll(/\r\n|[^]|$/gu)].map(({ index }) => index);
          const first = at % offsets.length;
          edited.splice(name, offsets[first], offsets[first + length] ?? now.length, text);
          textByVersion.set(textByVersion.size + 1, edited.text(name));
          if (waits) await edited.status(name);
        }
        await edited.status(name);
        const publications = edited.publications(name);
        edited.close(name);
        expect(publications.at(-1).version).toBe(steps.length + 1);
        for (const { version, diagnostics } of publications) {
          const fresh = await startEditor({}, { root, settings: { scope: 'openFiles' } });
          await fresh.open(name, textByVersion.get(version));
          expect(diagnostics).toEqual(fresh.diagnostics(name));
        }
      }),
      { numRuns: 12 },
    );
  },
);
