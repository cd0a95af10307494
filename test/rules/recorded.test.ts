import { describe, expect, test } from 'vitest';
import { project } from '../support/project';
import { recordedCases } from '../support/recorded-cases';

const MODES = { 'client-side': 'apply', 'server-side': 'server-side', replace: 'replace' };
const SCHEMA_ERRORS = ['port-number-quoted', 'port-protocol-lowercase'];
const ABOUT_A_REPEAT = /hides previous|duplicate|overlapping/i;

describe.each(recordedCases())('what the API server did with $name', ({ name, before, after, setup, outcome }) => {
  test('a fresh install is an error exactly where it was refused, and a finding where it warned', async () => {
    const files = project(setup);
    for (const [method, mode] of Object.entries(MODES)) {
      const { first, second } = outcome.modes[mode];
      const installs = before ? [[before, first], ...(first.accepted ? [] : [[after, second]])] : [[after, second]];
      if (before && first.accepted && !outcome.afterIsValid) installs.push([after, { accepted: false }]);
      for (const [text, step] of installs) {
        files.write({ 'app.yaml': text });
        const severities = (await files.check({ method })).findings.map(({ severity }) => severity);
        if (name.startsWith('control-') || SCHEMA_ERRORS.includes(name)) expect(severities).toEqual([]);
        else expect(severities.includes('error'), method).toBe(!step.accepted);
        if (step.warnings?.some((warning) => ABOUT_A_REPEAT.test(warning))) expect(severities).toContain('warning');
      }
    }
  });

  if (!before) return;
  test('the change is reported exactly where it went wrong', async () => {
    const files = project({ ...setup, 'app.yaml': before });
    files.commit();
    files.write({ 'app.yaml': after });
    const selections = {
      apply: { method: 'client-side' },
      'create-then-apply': { method: 'client-side', deployedWith: 'create' },
      'server-side': { method: 'server-side' },
      'apply-then-server-side': { method: 'server-side', deployedWith: 'client-side' },
      replace: { method: 'replace' },
    };
    for (const [mode, selection] of Object.entries(selections)) {
      const { findings } = await files.check({ ...selection, since: 'HEAD' });
      const codes = new Set(findings.map(({ code }) => code).filter((code) => code.startsWith('deploy-')));
      // What server-side apply refuses can only have got there client-side.
      const isImpossible = mode === 'server-side' && /duplicate entries/.test(outcome.modes[mode].first.error);
      const { verdict } = outcome.modes[isImpossible ? 'apply-then-server-side' : mode];
      if (verdict === 'rejected' && isImpossible && codes.size > 0) expect([...codes]).toEqual(['deploy-rejected']);
      else if (verdict === 'rejected')
        expect(
          findings.map(({ severity }) => severity),
          mode,
        ).toContain('error');
      else expect([...codes], mode).toEqual(verdict === 'ok' ? [] : ['deploy-diverges']);
    }
  });
});
