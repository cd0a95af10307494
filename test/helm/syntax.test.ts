import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FUNCTIONS } from '../../server/src/helm/functions/table';
import { maskActions } from '../../server/src/syntax/template/mask';
import { newCache, render } from './support';

const FRAGMENTS =
  '{{|}}|{{- | -}}|/*|*/|if |else |end|range |with |define |template |block |break|"a"|"|`|\'|(|)|.|.a|$|$x|:=|=|,|1|-|nil|list |\n|\r\n|a: |😀'.split(
    '|',
  );
const soup = fc.array(fc.constantFrom(...FRAGMENTS, '|', ' '), { maxLength: 30 }).map((parts) => parts.join(''));

describe('maskActions', () => {
  test.each([
    ['{{- if .a }}\nb: 1\n  {{ end }} {{/* c\nd */}}', '            \nb: 1\n                  \n      '],
    ['a: {{ "}}" }}-b\r\n', 'a: xxxxxxxxxx-b\r\n'],
    ['a: 1 {{ end }}', 'a: 1          '],
    ['a:{{ if 1 }} b{{ end }}c', 'a:           bxxxxxxxxxc'],
    ['a: {{- toYaml . }}\n  b: 1', 'a: xxxxxxxxxxxxxxx\n  b: 1'],
  ])('%j', (template, masked) => expect(maskActions(template)).toBe(masked));

  test('keeps every offset and line break', () => {
    const shape = (text: string) => text.replace(/[^\r\n]/g, '.');
    fc.assert(fc.property(soup, (text) => shape(maskActions(text)) === shape(text)));
  });
});

describe('a render never throws, and places its problems inside the file', () => {
  const cache = newCache();
  const check = (template: string) => {
    const { result } = render({ 'values.yaml': 'm: { a: [1] }', 'templates/a.yaml': template }, {}, cache);
    for (const { at } of result.problems) expect(at.start <= at.end && at.end <= template.length).toBe(true);
  };

  test('on any text', () => fc.assert(fc.property(soup, check), { numRuns: 1000 }));

  test('on every prefix of a template', () => {
    const template = readFileSync(
      new URL('../fixtures/charts/umbrella/templates/objects.yaml', import.meta.url),
      'utf8',
    );
    for (let length = 0; length <= template.length; length++) check(template.slice(0, length));
  });

  test('on any call', () => {
    const argument = fc.constantFrom(
      ...'""|"a"|"a,b %s"|"2006"|"é\\xff"|"constructor"|0|-1|2|9999999999|1.5|1e308|nil|true|list|(list 1 nil)|dict|.Values.m|.Values.absent|now|.Files|.Capabilities'.split(
        '|',
      ),
    );
    fc.assert(
      fc.property(fc.array(argument, { maxLength: 4 }), (args) => {
        for (const name of FUNCTIONS.keys()) check(`a: {{ ${name} ${args.join(' ')} | toJson }}`);
      }),
      { numRuns: Math.ceil((fc.readConfigureGlobal().numRuns ?? 100) / 5) },
    );
  });
});
