import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'pathe';
import { expect } from 'vitest';
import { project } from './project';

const REPORTS = join(import.meta.dirname, '../fixtures/reports');
export const REPORT_NAMES = readdirSync(REPORTS).filter((name) => name !== 'README.md');

/** Holds the findings to the lines, rule codes and keys of a report's `expect.json`, and to no others. */
export async function expectReport(name) {
  const expected = JSON.parse(readFileSync(join(REPORTS, name, 'expect.json'), 'utf8')).findings;
  const { root, commit, check, place } = project();
  const copy = (from, to) => cpSync(join(REPORTS, name, from), join(root, to), { recursive: true });
  const isChange = readdirSync(join(REPORTS, name)).includes('before');
  if (isChange) {
    copy('before', 'before');
    copy('before', 'after');
    commit();
  }
  copy('.', '.');

  const { findings, skipped } = await check(isChange ? { since: 'HEAD' } : {});
  const lineOf = ({ file, line }) => `${file}:${line}`;
  expect(skipped).toEqual([]);
  expect(new Set(findings.map(({ at, code, key }) => `${place(at)} ${code} ${key}`))).toEqual(
    new Set(expected.flatMap((wanted) => wanted.codes.map((code) => `${lineOf(wanted)} ${code} ${wanted.key}`))),
  );
  for (const wanted of expected) {
    const related = findings
      .filter(({ at }) => place(at) === lineOf(wanted))
      .map((finding) => finding.related.map(({ at }) => place(at)));
    expect(related).toContainEqual(expect.arrayContaining((wanted.related ?? []).map(lineOf)));
  }
}
