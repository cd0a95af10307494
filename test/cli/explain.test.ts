import { expect, test } from 'vitest';
import { explain } from '../../server/src/rules/explain/explain';
import { RULE_CODES } from '../../server/src/base/codes';
import { recordedCases } from '../support/recorded-cases';
import { mergelint } from './run';

const MESSAGES = [
  ['hides previous definition of "MODE", which may be dropped when using apply', 'duplicate-env', '`MODE`'],
  ['duplicate port definition with spec.template.spec.containers[0].ports[1]', 'duplicate-container-port'],
  ['overlapping port definition with spec.template.spec.containers[0].ports[1]', 'duplicate-container-port'],
  ['duplicate port name "http" with ..., services and probes that select ports by name', 'duplicate-port-name'],
  ['hostAliases[1].ip: duplicate ip "192.0.2.1"', 'duplicate-entry', '`192.0.2.1`'],
  ['imagePullSecrets[1].name: duplicate name "registry"', 'duplicate-entry', '`registry`'],
  ['failed to create typed patch object (...): ...env: duplicate entries for key [name="MODE"]', 'duplicate-env'],
  ['duplicate entries for key [containerPort=8080,protocol="TCP"]', 'duplicate-container-port', '`8080`'],
  ['duplicate entries for key [port=80,protocol="TCP"]', 'duplicate-service-port', '`80`'],
  ['... [port=80,protocol="TCP"]', 'duplicate-service-port'],
  ['.spec.volumes: duplicate entries for key [name="data"]', 'duplicate-entry', '`volumes`'],
  ["The order in patch list: [...] doesn't match $setElementOrder list: [...]", 'deploy-rejected'],
  ['ports[1].name: Duplicate value: "http-metrics"', 'duplicate-port-name', 'renumbered'],
  ['hostPort: Duplicate value: "TCP//8000"', 'port-conflict', '`8000`'],
  [
    'spec.ports[1]: Duplicate value: {"Name":"","Protocol":"TCP","AppProtocol":null,"Port":80}',
    'duplicate-service-port',
  ],
  ['spec.ports[1].nodePort: Invalid value: 30010: provided port is already allocated', 'port-conflict', '`30010`'],
  ['spec.ports[0].name: Required value', 'unnamed-service-port'],
  ['mountPath: Invalid value: "/data": must be unique', 'duplicate-entry', '`/data`'],
  ['valueFrom: Invalid value: "": may not be specified when `value` is not empty', 'deploy-rejected', '`value: null`'],
  ['Apply failed with 1 conflict: conflict with "kubectl-client-side-apply"', 'deploy-rejected', '--force-conflicts'],
  ['mapping key "env" already defined at line 17', 'duplicate-mapping-key', '`env`'],
  ['error while running post render on files: ... mapping key "app" already defined', 'duplicate-mapping-key', 'Flux'],
  ['Resource /ConfigMap/shop/api appeared 2 times among application resources.', 'duplicate-object', '`api`'],
  ['post render on files: may not add resource with an already registered id: ...', 'duplicate-object', 'Flux'],
  ['Error: INSTALLATION FAILED: configmaps "api" already exists', 'duplicate-object', '`api`'],
  ['.spec.containers[name="app"].limits: field not declared in schema', 'unknown-field', '`limits`'],
  ['strict decoding error: unknown field "spec.a", unknown field "spec.b"', 'unknown-field', '`spec.b`'],
  ['ComparisonError: The order in patch list: ...', 'deploy-rejected', 'ServerSideApply=true'],
];

test.each(MESSAGES)('%s', (message, code, words = '') => {
  const explained = explain(message);
  expect(explained.codes[0]).toBe(code);
  expect(explained.markdown).toContain(words);
  // As a JSON log quotes it, and as a terminal wraps it.
  expect(explain(JSON.stringify(message).replaceAll(' ', '\n  '))).toEqual(explained);
});

/** The rule behind the recorded messages of a case, by the first pattern that its name fits. */
const RULE_OF_CASE = [
  [/^port-(number-quoted|protocol-lowercase)/, undefined],
  [/renumber-same-name|value-to-value-from|only-pair|service-tcp-udp-(reorder|apart|edit|remove)/, 'deploy-rejected'],
  [/^(env|yaml)-/, 'duplicate-env'],
  [/^(port|service-port)-name-twice/, 'duplicate-port-name'],
  [/host-port-conflict|node-port-twice|port-number-twice-across/, 'port-conflict'],
  [/missing-names/, 'unnamed-service-port'],
  [/^service-port-twice/, 'duplicate-service-port'],
  [/^port-/, 'duplicate-container-port'],
  [/./, 'duplicate-entry'],
];

test.each(recordedCases())('every message recorded for $name leads to its rule', ({ name, outcome: { modes } }) => {
  const runs = Object.values(modes).flatMap(({ first, second }) => [first, second]);
  const [, rule] = RULE_OF_CASE.find(([pattern]) => pattern.test(name));
  for (const message of runs.flatMap((run) => [run?.error ?? [], run?.warnings ?? []].flat())) {
    const isAboutDeploy = /last-applied|conflict with|setElementOrder|"metrics"/.test(message);
    const expected = isAboutDeploy ? 'deploy-rejected' : rule;
    if (expected) expect(explain(message)?.codes, message).toContain(expected);
    else expect(explain(message)?.codes, message).toEqual([]);
  }
});

test('the values in a message are not repeated', () => {
  const message = "The order in patch list: [map[name:A value:zq]] doesn't match $setElementOrder list: [map[name:A]]";
  expect(explain(message).markdown).not.toContain('zq');
});

test('it takes a code, several words or standard input, and lists the codes', async () => {
  const run = async (args: string[], input = '') => (await mergelint('.', ['explain', ...args], { input })).stdout;
  for (const code of RULE_CODES) {
    expect(await run([code])).toMatch(new RegExp(`^# ${code}\n[^]*## What to do`));
    expect(await run([])).toContain(code);
  }
  const message = 'spec.ports[0].name: Required value';
  const { markdown } = explain(message);
  expect([await run(message.split(' ')), await run([], message), await run(['-'], message)]).toEqual(
    Array(3).fill(markdown),
  );
});

test('a screen gets wrapped lines', async () => {
  const { stdout } = await mergelint('.', ['explain', 'duplicate-env'], { screenWidth: 60 });
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThan(60);
});

test.each(['duplicate-envs', 'connection refused', 'constructor'])('%s is unknown', async (text) => {
  const { stdout, stderr, status } = await mergelint('.', ['explain', text]);
  expect([stdout, status]).toEqual(['', 2]);
  expect(stderr).toMatch(/^mergelint: .*\n$/);
});
