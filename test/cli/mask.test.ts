import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { maskedLine } from '../../server/src/cli/formats/mask';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { chart, project } from './run';

/** The finding is on the text between « and ». */
function masked(marked: string, key = 'MODE') {
  const [start, end] = [marked.indexOf('«'), marked.indexOf('»') - 1];
  const { text, mark } = maskedLine(
    new DocumentCache(),
    marked.replace(/[«»]/g, ''),
    { start, end },
    { key, message: '' },
  );
  return `${text.slice(0, mark.start)}«${text.slice(mark.start, mark.end)}»${text.slice(mark.end)}`;
}

test.each([
  ['  - name: «MODE»\n    value: secret', '  - name: «MODE»'],
  ['  - name: «MODE» # was: secret', '  - name: «MODE» …'],
  ['- { name: «MODE», value: secret }', '- { name: «MODE», value: … }'],
  ['- { value: "a, b: c}", name: «"MODE"» }', '- { value: "…", name: «"MODE"» }'],
  ['- { name: «MODE», value: MODE }', '- { name: «MODE», value: … }'],
  ['- { name: «MODE», value: { secret: 1 } }', '- { name: «MODE», value: … }'],
  ['{"name":«"MODE"»,"value":"a\\",\\"secret\\":1"}', '{"name":«"MODE"»,"value":"…"}'],
  ['- {\n  name: «MODE», value: secret }', '  name: «MODE», value: … }'],
  ['- { value: "a\n  secret: end", name: «MODE» }', '  …", name: «MODE» }'],
  ['  secret: end", name: «MODE» }', '  … «MODE» …'],
  ['- { name: «MODE», value: a,secret }', '- { name: «MODE», value: …,… }'],
  ['value: {name: «MODE», secret: 1}', 'value: {name: «MODE», …: …}'],
  ['«MODE»: {secret: admin}', '«MODE»: …'],
  ['stringData: {secret: 1, «MODE»: {secret: 1}}', 'stringData: {…: …, «MODE»: …}'],
  ['patch: |\n  env:\n    - name: «MODE» # secret', '    - name: «MODE» …'],
  ['env:\n  «{{- include "secret" . | nindent 8 }}»', '  «{{- include … . | nindent … }}»'],
  ['a: [\n- name: «MODE»', '- name: «MODE»'],
  ['  value: «$(MODE)-secret»', '  value: «…»'],
  ['  «MODE=secret»', '  «…»'],
  ['  «MODE»: secret', '  «MODE»: …'],
  ['  «MODE»: a{{ secret }}', '  «MODE»: …'],
  ['  «MODE»: secret: more', '  «MODE»…'],
  ['  «MODE»: &secret', '  «MODE»: &…'],
  ['  a: &secret 1\n  «MODE»: *secret', '  «MODE»: *…'],
  ['  - &mode a\n  - «*mode»', '  - «*mode»'],
  ['- name: «{{ .Values.name | default "secret" }}»', '- name: «{{ .Values.name | default … }}»'],
  ['  value: «{{ .Values.token | default 1234 }}»', '  value: «…»'],
  ['- { containerPort: «0x1F90», protocol: UDP }', '- { containerPort: «0x1F90», protocol: UDP }'],
])('%s', (line, shown) => expect(masked(line)).toBe(shown));

test('a long line is clipped on both sides', () => {
  const entry = '{"name":"OTHER","value":"secret"},';
  expect(masked(`[${entry.repeat(99)}{"name":«"MODE"»,"value":"${'secret'.repeat(99)}"}]`)).toBe(
    '… {"name":«"MODE"»,"value":"…',
  );
});

const secret = fc
  .array(fc.constantFrom('zq', 'zq: ', '"zq":', '"', "'", '\\', ', ', '{', '}', '{{ zq }}', ' #', '\n', '*zq', '- '))
  .map((parts) => `${parts.join('')}zq`);

test('no value reaches the output, however the file is laid out', () =>
  fc.assert(
    fc.asyncProperty(fc.array(secret, { minLength: 2, maxLength: 3 }), fc.boolean(), async (values, isValueFirst) => {
      const env = values.map((value) => (isValueFirst ? { value, name: 'MODE' } : { name: 'MODE', value }));
      const pod = {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'a' },
        spec: { containers: [{ name: 'a', env }] },
      };
      const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(pod)}\n` };
      const live = { ...pod, metadata: { name: 'a', uid: 'u', resourceVersion: '1', annotations } };
      const flow = { collectionStyle: 'flow' };
      const { run } = project({
        ...chart('chart'),
        'chart/values-prod.yaml': `env: ${JSON.stringify(env.map((entry) => ({ ...entry, value: 'zq' })))}`,
        'block.yaml': stringify(pod),
        'flow.yaml': stringify(pod, { ...flow, lineWidth: 0 }),
        'folded.yaml': stringify(pod, { ...flow, lineWidth: 20, minContentWidth: 5 }).replace(/,\n\s*name/g, ', name'),
        'line.json': JSON.stringify(pod),
        'live.yaml': stringify(live),
        'live.json': JSON.stringify(live),
        'values.yaml': `env: ${JSON.stringify(env)}`,
      });
      const { stdout } = await run('check');
      expect(new Set(stdout.match(/^\S+?(?=:\d+:\d+: warning)/gm)).size).toBe(8);
      expect(stdout).not.toContain('zq');
    }),
    { numRuns: 40 },
  ));

test('a value of --set stays out of the text', async () => {
  const { stdout } = await project(chart('chart')).run(
    'check chart --set env[0].name=MODE,env[0].value=zq --set on=true',
  );
  expect(stdout).toContain("rendered with --set 'env[0].name='… --set 'env[0].value='… --set on=…");
  expect(stdout).not.toContain('zq');
});
