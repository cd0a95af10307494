import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { toData } from '../../server/src/syntax/yaml/tree';
import { MODES } from './modes';

const CASES = 'test/truth/cases';
/** The recordings hold every list. These have no key. */
const UNKEYED = {
  'port-two-host-ports': /tolerations$/,
  'control-toleration-remove-one': /tolerations$/,
  'control-account-pull-secret-remove-one': /^imagePullSecrets$/,
  'custom-plain-list-remove-one': /^spec\./,
};

describe.each(readdirSync(CASES))('%s', (name) => {
  const [before, after, crd] = ['before', 'after', 'setup'].map((file) => {
    const path = `${CASES}/${name}/${file}.yaml`;
    return existsSync(path) ? toData(parseDocument(readFileSync(path, 'utf8')).root) : undefined;
  });
  const { modes, afterIsValid } = JSON.parse(readFileSync(`${CASES}/${name}/outcome.json`, 'utf8'));
  const schema = createSchemaTable(() => crd)(after.apiVersion, after.kind);

  test.each(Object.keys(modes))('%s', (mode) => {
    const recorded = modes[mode];
    const prediction = predict({ schema, before, after, ...MODES[mode] });
    expect(prediction.verdict).toBe(recorded.verdict);
    expect(prediction.healsOnRepeat).toBe(recorded.healsOnRepeat);
    expect(prediction.stored === undefined).toBe(recorded.live === null);
    const keyed = Object.entries(recorded.live ?? {}).filter(([path]) => !UNKEYED[name]?.test(path));
    expect(prediction.lists).toEqual(Object.fromEntries(keyed));
    expect(prediction.differences).toEqual(recorded.differences ?? []);
    if (prediction.refusal && MODES[mode].method !== 'server-side') {
      expect(prediction.refusal.isInManifest).toBe(!afterIsValid);
    }
  });
});
