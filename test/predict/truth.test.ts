import { describe, expect, test } from 'vitest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { toData } from '../../server/src/syntax/yaml/tree';
import { recordedCases } from '../support/recorded-cases';
import { MODES } from './modes';

/** The recordings hold every list. These have no key. */
const UNKEYED = {
  'port-two-host-ports': /tolerations$/,
  'control-toleration-remove-one': /tolerations$/,
  'control-account-pull-secret-remove-one': /^imagePullSecrets$/,
  'custom-plain-list-remove-one': /^spec\./,
};

describe.each(recordedCases())('$name', ({ name, outcome: { modes, afterIsValid }, ...texts }) => {
  const [before, after, crd] = [texts.before, texts.after, texts.setup['setup.yaml']].map((text) =>
    text === undefined ? undefined : toData(parseDocument(text).root),
  );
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
