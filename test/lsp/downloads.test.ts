import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { mergelint } from '../cli/run';
import { makeFolder } from '../support/folder';
import { hostWithCache, shopApplication, shopChart } from '../support/remote';
import { serveSources } from '../support/sources';
import { eventually, startEditor } from './editor';

const ASK = 'window/showMessageRequest';
/** Longer than the editor waits before it asks or downloads. */
const QUIET_MS = 800;
const charts = [shopChart('1.0.0', ['A']), shopChart('2.0.0', ['B'])];

async function setUp(sources = {}) {
  const server = await serveSources({ charts, ...sources });
  const [root, cache] = [makeFolder({ 'shop.yaml': shopApplication(server.helm, '1.0.0', ['A', 'B']) }), makeFolder()];
  const start = async (choice?: number, options = {}) => {
    const editor = await startEditor(undefined, {
      root,
      host: hostWithCache(`${cache}/mergelint`),
      settings: { allowHosts: [server.host, server.otherHost] },
      prepare: (each) => (each.answers[ASK] = ({ actions }) => actions[choice] ?? null),
      ...options,
    });
    await editor.open('shop.yaml');
    return editor;
  };
  return { server, root, cache, start };
}

test('it asks once, names the host, and then also brings a later version from there', async () => {
  const { server, start } = await setUp();
  const editor = await start(0);
  await eventually(() => editor.marks('shop.yaml')).toEqual(['duplicate-env:13']);
  expect(editor.received(ASK)).toMatchObject([
    { message: expect.stringContaining(`Download 1 chart from ${server.host}?`) },
  ]);
  expect(editor.received('$/progress').map(({ value }) => value)).toContainEqual(
    expect.objectContaining({ kind: 'begin', cancellable: true }),
  );

  await editor.replace('shop.yaml', '1.0.0', '2.0.0');
  const requests = server.requests.length;
  await setTimeout(QUIET_MS);
  expect(server.requests).toHaveLength(requests);
  editor.save('shop.yaml');
  await eventually(() => editor.marks('shop.yaml')).toEqual(['duplicate-env:15']);

  await editor.replace('shop.yaml', server.host, server.otherHost);
  editor.save('shop.yaml');
  await setTimeout(QUIET_MS);
  expect([editor.received(ASK).length, server.requests.filter((line) => line.startsWith('other'))]).toEqual([1, []]);
});

test('a refusal holds for the next start too, and the quick fix still downloads', async () => {
  const { server, start } = await setUp();
  const first = await start(1);
  await eventually(() => first.received(ASK)).toHaveLength(1);
  await setTimeout(100);
  const editor = await start(0);
  await setTimeout(QUIET_MS);
  expect([editor.received(ASK), server.requests, editor.marks('shop.yaml')]).toEqual([[], [], ['not-checked:8']]);
  const { command } = await editor.action('shop.yaml', 'chart: |shop', `Download 1 chart from ${server.host}`);
  await editor.run(command);
  await eventually(() => editor.marks('shop.yaml')).toEqual(['duplicate-env:13']);

  const { uri } = editor.diagnostics('shop.yaml')[0].relatedInformation[0].location;
  expect(uri).toMatch(/^mergelint:\/app\.yaml/);
  expect((await editor.request('workspace/textDocumentContent', { uri })).text).toContain('.Values.env');
});

test('an untrusted workspace is not asked, offered or sent anywhere', async () => {
  const { server, start } = await setUp();
  const editor = await start(0, { initialize: { initializationOptions: { untrusted: true } } });
  await editor.run({ command: 'mergelint.fetch', arguments: [{ hosts: [server.host] }] });
  await setTimeout(QUIET_MS);
  expect((await editor.actions('shop.yaml', 'chart: |shop')).map(({ title }) => title).join()).not.toContain(
    'Download',
  );
  expect([editor.received(ASK), server.requests]).toEqual([[], []]);
});

test("a folder's settings allow no host, and the failure is told", async () => {
  const { server, start } = await setUp();
  const prepare = (editor) => {
    editor.answers[ASK] = ({ actions }) => actions[0];
    editor.answers['workspace/configuration'] = ({ items }) =>
      items.map(({ scopeUri }) => (scopeUri ? { allowHosts: [server.host] } : {}));
  };
  const editor = await start(0, { prepare });
  await eventually(() => editor.received('window/showMessage')[0]?.message).toMatch(/loopback.*mergelint\.allowHosts/);
  expect(server.requests).toEqual([]);
});

test('cancelling ends the download, which is not started again unasked', async () => {
  const { server, start } = await setUp({ intercept: () => true });
  const editor = await start(0);
  await eventually(() => server.requests).toHaveLength(1);
  const findProgress = () => editor.received('$/progress').find(({ value }) => value.cancellable);
  await eventually(findProgress).toBeDefined();
  const { token } = findProgress();
  editor.notify('window/workDoneProgress/cancel', { token });
  await eventually(() => editor.received('$/progress').findLast((each) => each.token === token).value.kind).toBe('end');
  editor.save('shop.yaml');
  await setTimeout(QUIET_MS);
  expect([server.requests.length, editor.received('window/showMessage')]).toEqual([1, []]);
});

test('it sees what `mergelint fetch` downloads in a terminal', async () => {
  const { server, start, root, cache } = await setUp();
  const editor = await start();
  await eventually(() => editor.received(ASK)).toHaveLength(1);
  await mergelint(root, ['fetch', '--allow-host', server.host], { host: hostWithCache(`${cache}/mergelint`) });
  await eventually(() => editor.marks('shop.yaml')).toEqual(['duplicate-env:13']);
});
