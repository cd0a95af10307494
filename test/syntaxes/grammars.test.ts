import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import manifest from '../../package.json';

/** Stands in for VS Code's own grammar, with the scopes that the injection must enter or stay out of. */
const YAML = {
  scopeName: 'source.yaml',
  patterns: [
    { name: 'comment.line.yaml', begin: '#', end: '$' },
    { name: 'string.quoted.double.yaml', begin: '"', end: '"' },
    { name: 'meta.flow.mapping.yaml', begin: '\\{', end: '\\}' },
  ],
};

const { grammars, languages } = manifest.contributes;
await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  getInjections: (scope) => grammars.filter(({ injectTo }) => injectTo?.includes(scope)).map((each) => each.scopeName),
  async loadGrammar(scope) {
    const path = grammars.find(({ scopeName }) => scopeName === scope)?.path;
    return path ? JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')) : YAML;
  },
});

/** The innermost scope of the token that holds the last occurrence of a word. */
async function scopeOf(language, text, word) {
  const grammar = await registry.loadGrammar(language);
  let [state, found] = [textmate.INITIAL, undefined];
  for (const line of text.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    const column = line.lastIndexOf(word);
    if (column >= 0) found = tokens.findLast(({ startIndex }) => startIndex <= column).scopes.at(-1);
    state = ruleStack;
  }
  return found;
}

const ACTION = 'a: {{- if eq (len $.Values.list) 12 | default "}}" true -}}';

test.each(['source.yaml', 'source.helm-template'])('%s colours each part of an action', async (language) => {
  for (const [word, scope] of [
    ['{{-', 'punctuation.section.embedded.helm'],
    ['if', 'keyword.control.helm'],
    ['len', 'support.function.helm'],
    ['.list', 'variable.other.helm'],
    ['12', 'constant.numeric.helm'],
    ['|', 'keyword.operator.helm'],
    ['}}"', 'string.quoted.double.helm'],
    ['true', 'constant.language.helm'],
    ['-}}', 'punctuation.section.embedded.helm'],
  ]) {
    expect(await scopeOf(language, ACTION, word), word).toBe(scope);
  }
  expect(await scopeOf(language, '{{/* a\nkey: note }}\n*/}}', 'note')).toBe('comment.block.helm');
  expect(await scopeOf(language, '{{ dict\n  "a" .b }}', '.b')).toBe('variable.other.helm');
});

test.each([
  ['in a quoted string', 'a: "x{{ .b }}"', '.b', 'variable.other.helm'],
  ["GitHub's expressions are spared", 'a: "${{ b }}"', 'b', 'string.quoted.double.yaml'],
  ['a comment opens no action', '# {{\nword', 'word', 'source.yaml'],
  ['a half-typed action ends at the next key', 'a: {{ .b\nc: word', 'word', 'source.yaml'],
])('in YAML: %s', async (_, text, word, scope) => {
  expect(await scopeOf('source.yaml', text, word)).toBe(scope);
});

test('a helper file has colours for keys and comments', async () => {
  expect(await scopeOf('source.helm-template', '- app.io/name: x', 'name')).toBe('entity.name.tag.helm');
  expect(await scopeOf('source.helm-template', 'a: b # note', 'note')).toBe('comment.line.number-sign.helm');
});

test('the extension claims only *.tpl, and by its weakest means', () => {
  expect(languages).toMatchObject([{ extensions: ['.tpl'] }]);
  expect(languages[0].filenamePatterns).toBeUndefined();
});
