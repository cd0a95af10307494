import { describe, expect, test } from 'vitest';
import { isReadByIdleTemplate } from '../../server/src/helm/render';
import { chartYaml, newCache, render } from './support';

const VALUES = `
master: { env: &env [{ name: A, value: a }, { name: A, value: a }] }
replica: { enabled: false, env: [{ name: A, value: a }] }
alias: { env: *env }
workers: { a: { enabled: false } }
text: "{{ toYaml .Values.master.env }}"
global: { env: [{ name: A }] }
`;
const HELPERS = `
{{ define "env" }}{{ toYaml .Values.master.env }}{{ end }}
{{ define "own" }}{{ toYaml .env }}{{ end }}
{{ define "render" }}{{ if typeIs "string" .value }}{{ tpl .value .context }}{{ else }}{{ tpl (toYaml .value) .context }}{{ end }}{{ end }}
{{ define "again" }}{{ if .Values.more }}{{ include "again" . }}{{ end }}{{ end }}`;

function isRead(contents, path = 'master.env') {
  const { files } = render({ 'values.yaml': VALUES, 'templates/_h.tpl': HELPERS, ...contents });
  return isReadByIdleTemplate(newCache(), files, { chart: '/chart', values: [], mode: 'lenient' }, path.split('.'));
}
const off = (text) => `{{ if .Values.replica.enabled }}${text}{{ end }}`;

test.each([
  off('{{ toYaml .Values.master.env }}'),
  off('{{ include "env" . }}'),
  off('{{ template "own" .Values.master }}'),
  off('{{ include "render" (dict "a" .Values.not.set "value" .Values.master.env "context" $) }}'),
  off('{{ index .Values "master" (print "e" "nv") }}'),
  off('{{ toYaml .Values.master }}'),
  off('{{ tpl .Values.text . }}'),
  off('{{ toYaml .Values.alias.env }}'),
  off('{{ fail "no" }}{{ range .Values.text }}{{ end }}{{ with .Values.nothing }}{{ $.Values.master.env }}{{ end }}'),
  `{{ $env := .Values.master.env }}${off('{{ $env }}')}`,
  `{{ $env := toYaml .Values.master.env }}${off('{{ $env }}')}`,
  `{{ $copy := deepCopy .Values }}${off('{{ $copy.master.env }}')}`,
  `{{ $role := .Values.replica }}${off('{{ $role = .Values.master }}')}{{ $role.env }}`,
  '{{ if not .Values.replica.enabled }}{{ else }}{{ .Values.master.env }}{{ end }}',
  '{{ if and .Values.master.env .Values.replica.enabled }}{{ .Values.master.env }}{{ end }}',
  '{{ with .Values.master.env }}{{ if $.Values.unset }}{{ toYaml . }}{{ end }}{{ end }}',
  '{{ range .Values.jobs }}{{ $.Values.master.env }}{{ end }}',
  '{{ range .Values.workers }}{{ if not .enabled }}{{ continue }}{{ end }}{{ $.Values.master.env }}{{ end }}',
  '{{ if }}',
])('may be read by %s', (template) => {
  expect(isRead({ 'templates/a.yaml': template })).toBe(true);
});

test.each([
  '{{ include "env" . }}',
  '{{ if .Values.master.env }}{{ toYaml .Values.master.env }}{{ else }}[]{{ end }}',
  '{{ include "render" (dict "value" .Values.master.env "context" $) }}',
  '{{ range .Values.master.env }}{{ if .valueFrom }}{{ .name }}{{ else }}{{ .value }}{{ end }}{{ end }}',
  off('{{ toYaml .Values.replica.env }}{{ .Values.master.image }}{{ .Values.unset.env }}'),
  off('{{ include "own" .Values.replica }}'),
  off('{{ include "render" (dict "value" .Values.replica.env "context" $) }}'),
  '{{ include "again" . }}',
  off('{{ template "undefined" . }}'),
])('is not read by idle text of %s', (template) => {
  expect(isRead({ 'templates/a.yaml': template, 'templates/NOTES.txt': off('{{ .Values.master.env }}') })).toBe(false);
});

describe('a disabled subchart', () => {
  const parent = {
    'Chart.yaml': chartYaml(
      'app',
      'dependencies: [{ name: db, alias: replica, version: 1.0.0, condition: replica.enabled }]',
    ),
  };
  const reading = (template) => ({
    ...parent,
    'charts/db/Chart.yaml': chartYaml('db'),
    'charts/db/templates/a.yaml': template,
  });

  test('reads through its key and through global', () => {
    expect(isRead(reading('{{ .Values.env }}'), 'replica.env')).toBe(true);
    expect(isRead(reading('{{ .Values.global.env }}'), 'global.env')).toBe(true);
    expect(isRead(reading('{{ .Values.env }}'), 'global.env')).toBe(false);
    expect(isRead(reading('{{ .Values.env }}'), 'master.env')).toBe(false);
  });

  test('that is absent may read any global', () => {
    expect([isRead(parent, 'global.env'), isRead(parent, 'master.env')]).toEqual([true, false]);
  });

  test('that is absent may have a helper that reads anything', () => {
    expect(isRead({ ...parent, 'templates/a.yaml': off('{{ include "db.env" . }}') })).toBe(true);
  });

  test('is named by the render', () => {
    expect(render({ ...reading(''), 'values.yaml': VALUES }).result.disabled).toEqual(['/chart/charts/db']);
    expect(render(reading('')).result.disabled).toEqual([]);
  });
});
