import fc from 'fast-check';
import { join } from 'pathe';
import { parse } from 'yaml';
import type { Files } from '../../server/src/base/files';

/** One key, written into a list or mapping of a template twice, each time behind a guard on the chart's own values. */
interface Fault {
  readonly texts: Map<string, string>;
  readonly key: string;
  /** Arguments of `--set` that are meant to bring it about. The chart may refuse them. */
  readonly set: string[];
  readonly place: string;
  readonly guards: string[];
}

const ATTEMPTS = 12;

/** Lines to write below a line that opens a list or a mapping. */
const ENTRIES = [
  { below: 'env', key: 'PLANTED', lines: ['- name: PLANTED', '  value: x'] },
  { below: 'volumes', key: 'planted', lines: ['- name: planted', '  emptyDir: {}'] },
  { below: 'volumeMounts', key: '/planted', lines: ['- name: planted', '  mountPath: /planted'] },
  { below: 'ports', key: '18765', lines: ['- containerPort: 18765', '  port: 18765'] },
  { below: 'labels', key: 'planted', lines: ['planted: x'] },
];

const isOff = (value) => value === false;
const isText = (value) => typeof value === 'string';
const isEmptyList = (value) => Array.isArray(value) && value.length === 0;
const isEmptyMap = (value) => value?.constructor === Object && Object.keys(value).length === 0;

/** `V` is the value, and `set` follows its path in `--set`. */
const GUARDS = [
  { fits: isOff, set: '=true', open: '{{- if V }}' },
  { fits: isOff, set: '=true', open: '{{- if and $.Release.Name V }}' },
  { fits: isOff, set: '=true', open: '{{- if not V }}{{- else }}' },
  { fits: isOff, set: '=true', open: '{{- $on := false }}{{- if V }}{{- $on = true }}{{- end }}{{- if $on }}' },
  { fits: isOff, set: '=true', open: '{{- if include "H" $ }}', helper: '{{- if V }}true{{- end }}' },
  { fits: isOff, set: '=true', open: '{{- if eq (include "H" $) "true" }}', helper: '{{- V }}' },
  { fits: (value) => value === true, set: '=false', open: '{{- if not V }}' },
  { fits: (value) => value === '', set: '=x', open: '{{- with V }}' },
  { fits: (value) => value === '', set: '=x', open: '{{- if ne V "" }}' },
  { fits: (value) => value === null, set: '=x', open: '{{- if not (empty V) }}' },
  { fits: isText, set: '=other', open: '{{- if eq V "other" }}' },
  { fits: isText, set: '=other', open: '{{- if has V (list "other" "another") }}' },
  { fits: isEmptyList, set: '[0].name=x', open: '{{- range V }}' },
  { fits: isEmptyList, set: '[0].name=x', open: '{{- if gt (len V) 0 }}' },
  { fits: isEmptyMap, set: '.a=x', open: '{{- if V }}' },
  { fits: isEmptyMap, set: '.a=x', open: '{{- if hasKey V "a" }}' },
  { fits: (value) => value === 1, set: '=3', open: '{{- if gt (int V) 2 }}' },
];

/** The same seed gives the same faults. */
export function faultsFor(files: Files, chart: string, seed: number): Fault[] {
  const settings = leavesOf(parse(files.text(join(chart, 'values.yaml')) ?? '', { uniqueKeys: false }), []);
  const guards = GUARDS.map((guard) =>
    settings.filter(({ value }) => guard.fits(value)).map(({ path }) => ({ ...guard, path })),
  )
    .filter((fitting) => fitting.length > 0)
    .map((fitting) => fc.constantFrom(...fitting));
  const sites = templatesIn(files, join(chart, 'templates')).flatMap((file) => sitesIn(file, files.text(file)));
  if (guards.length === 0 || sites.length === 0) return [];
  const choices = fc.tuple(fc.constantFrom(...sites), fc.oneof(...guards), fc.oneof(...guards));
  return fc
    .sample(fc.noBias(choices), { seed, numRuns: ATTEMPTS })
    .filter(([, first, second]) => first.path !== second.path)
    .map(([site, ...pair]) => faultOf(chart, site, pair));
}

function faultOf(chart, { file, text, offset, indent, entry }, pair): Fault {
  const spelled = (template, index) =>
    template.replace(/\bV\b/, `$.Values.${pair[index].path}`).replace('"H"', `"planted${index}"`);
  const guards = pair.map(({ open }, index) => spelled(open, index));
  const blocks = guards.map((open) => [open, ...entry.lines.map((line) => indent + line), '{{- end }}', ''].join('\n'));
  const helpers = pair.map(
    ({ helper = '' }, index) => `{{- define "planted${index}" }}${spelled(helper, index)}{{- end }}`,
  );
  // Many templates are off as a whole.
  const enclosing = [
    ...text.slice(0, text.search(/^(apiVersion|kind):/m) + 1).matchAll(/\.Values\.([\w.]+\.enabled)\b/g),
  ];
  return {
    texts: new Map([
      [file, text.slice(0, offset) + blocks.join('') + text.slice(offset)],
      [join(chart, 'templates/_planted.tpl'), helpers.join('\n')],
    ]),
    key: entry.key,
    set: [...enclosing.map(([, path]) => `${path}=true`), ...pair.map(({ path, set }) => path + set)],
    place: `${file}:${text.slice(0, offset).split('\n').length}`,
    guards,
  };
}

function sitesIn(file: string, text: string) {
  return ENTRIES.flatMap((entry) => {
    const first = entry.lines[0].startsWith('-') ? '- ' : '[\\w./-]+:';
    const opening = new RegExp(`^ +${entry.below}: *\\n(?=(?: *\\{\\{.*\\n)*( +)${first})`, 'gm');
    return Array.from(text.matchAll(opening), ({ index, 0: line, 1: indent }) => ({
      file,
      text,
      offset: index + line.length,
      indent,
      entry,
    }));
  });
}

function templatesIn(files: Files, path: string): string[] {
  if (files.kind(path) === 'folder') return files.list(path).flatMap((name) => templatesIn(files, join(path, name)));
  return /\.(ya?ml|tpl)$/.test(path) ? [path] : [];
}

function leavesOf(value, path: string[]): { path: string; value: unknown }[] {
  if (value?.constructor !== Object || isEmptyMap(value))
    return path.length > 0 ? [{ path: path.join('.'), value }] : [];
  return Object.entries(value).flatMap(([name, inner]) =>
    /^[a-z]\w*$/i.test(name) ? leavesOf(inner, [...path, name]) : [],
  );
}
