import { expect, test } from 'vitest';
import { chart, CLEAN, deployment, DUPLICATE } from '../cli/run';
import { applied, release, standInKubectl } from '../support/kubectl';
import { eventually, startEditor } from './editor';

const ASK = 'window/showMessageRequest';

async function setUp(files, objects, { choice = 0, refuse = undefined, ...options } = {}) {
  const { host, commands } = standInKubectl(objects, refuse);
  const editor = await startEditor(files, { host, ...options });
  let commandsWhenAsked;
  editor.answers[ASK] = ({ actions }) => ((commandsWhenAsked = [...commands]), actions[choice]);
  const compare = async (name: string) => {
    await editor.open(name);
    await editor.run({ command: 'mergelint.checkCluster', arguments: [{ uri: editor.uri(name) }] });
    return editor.status(name);
  };
  const told = () => editor.received('window/showMessage').map(({ message }) => message);
  return { editor, commands, compare, told, commandsWhenAsked: () => commandsWhenAsked };
}

test('it names the context first, compares the open file once, and lets go at the next edit', async () => {
  const other = (env: string[]) => deployment(env, 'name: other');
  const { editor, commands, compare, told, commandsWhenAsked } = await setUp(
    { 'api.yaml': CLEAN, 'other.yaml': other(['A=b']) },
    [applied(DUPLICATE), applied(other(['A=a', 'A=b']))],
  );
  await editor.open('other.yaml');
  expect(commands).toEqual([]);
  expect(await compare('api.yaml')).toMatchObject({ cluster: 'prod' });
  expect(editor.received(ASK)).toMatchObject([{ message: expect.stringContaining('context `prod`') }]);
  expect(commandsWhenAsked()).toEqual(['config current-context']);
  expect([editor.marks('api.yaml'), editor.marks('other.yaml')]).toEqual([['deploy-diverges:11'], []]);
  expect(told()).toEqual([expect.stringContaining('Found 1 of 1 object in context `prod`.')]);

  const count = commands.length;
  const { command } = await editor.action('api.yaml', 'name: |MODE', 'Compare what is written');
  const { left, right } = await editor.run(command);
  expect([await editor.preview(left), await editor.preview(right)].map((text) => text.includes('MODE'))).toEqual([
    true,
    false,
  ]);
  await editor.replace('api.yaml', 'api:1', 'api:2');
  expect([editor.marks('api.yaml'), (await editor.status('api.yaml')).cluster]).toEqual([[], undefined]);
  expect(commands).toHaveLength(count);
});

test('quick fixes are graded against the cluster, until the file is closed', async () => {
  const { editor, compare } = await setUp({ 'api.yaml': DUPLICATE }, [applied(CLEAN)]);
  const safeFixes = () => editor.actions('api.yaml', 'name: |MODE', ['source.fixAll']);
  await compare('api.yaml');
  expect(await safeFixes()).toHaveLength(1);
  editor.close('api.yaml');
  await editor.open('api.yaml');
  expect(await safeFixes()).toEqual([]);
});

test("a chart's template is compared with its release", async () => {
  const { editor, compare } = await setUp(
    chart('api'),
    release(deployment(['MODE=old', 'MODE=fast'], 'name: live'), { name: 'live' }),
  );
  await compare('api/templates/api.yaml');
  await eventually(() => editor.marks('api/templates/api.yaml')).toEqual(['deploy-diverges:11']);
});

test('without a yes no server is asked', async () => {
  const { commands, compare } = await setUp({ 'api.yaml': CLEAN }, [], { choice: 1 });
  await compare('api.yaml');
  expect(commands).toEqual(['config current-context']);
});

test('in Restricted Mode kubectl is not run at all', async () => {
  const initialize = { initializationOptions: { untrusted: true } };
  const { editor, commands, compare, told } = await setUp({ 'api.yaml': CLEAN }, [], { initialize });
  await compare('api.yaml');
  expect([commands, editor.received(ASK), told()]).toEqual([[], [], [expect.stringContaining('not trusted')]]);
});

test('a cluster that fails is one message, and changes no finding', async () => {
  const refuse = (command) =>
    command.includes('deployments') ? 'error: You must be logged in to the server' : undefined;
  const { editor, compare, told } = await setUp({ 'api.yaml': DUPLICATE }, [], { refuse });
  expect((await compare('api.yaml')).cluster).toBeUndefined();
  expect([told(), editor.marks('api.yaml')]).toEqual([[expect.stringContaining('has expired')], ['duplicate-env:13']]);
});
