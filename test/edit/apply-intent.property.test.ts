import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { editsFor } from '../../server/src/edit/apply-intent';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { printYaml } from '../../server/src/syntax/yaml/print';
import { fieldOf, pairOf, toData } from '../../server/src/syntax/yaml/tree';
import { applyEdits } from '../../server/src/base/span';

const awkward = ['y', '8080', '', 'a: b', 'a #b', "it's", 'x,y', '- z', '<<', 'two\nlines', 'ends\n', 'é😀', '{a}'];
const scalar = fc.oneof(fc.constantFrom('web', 'MODE', ...awkward), fc.string(), fc.nat(9000));
const value = fc.oneof(
  { arbitrary: scalar, weight: 4 },
  fc.record({ from: scalar, list: fc.array(scalar, { maxLength: 2 }) }),
);
const item = fc.dictionary(fc.constantFrom('port', 'value', 'protocol'), value, { minKeys: 1 });
const list = fc.array(item, { minLength: 1, maxLength: 4 });

function kyaml(data, indent = '') {
  if (typeof data !== 'object') return JSON.stringify(data);
  if (Array.isArray(data)) return `[${data.map((entry) => kyaml(entry, indent)).join(', ')}]`;
  const pairs = Object.entries(data).map(([key, entry]) => `${indent}  ${key}: ${kyaml(entry, `${indent}  `)},\n`);
  return `{\n${pairs.join('')}${indent}}`;
}

const print = (options) => (data) =>
  stringify(data, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false, ...options });
const quoted = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true };
const commented = (text) => text.replace(/\n/g, ' # note\n');
const STYLES = {
  kubectl: printYaml,
  indented: (data) => print({ ...quoted, indent: 4 })(data),
  'dash alone': (data) => print(quoted)(data).replace(/^( *)- /gm, '$1-\n$1  '),
  commented: (data) => commented(print(quoted)(data)),
  flow: (data) =>
    Object.entries(data)
      .map(([key, entry]) => `${key}: ${print({ ...quoted, collectionStyle: 'flow' })(entry)}`)
      .join(''),
  kyaml: (data) => `${kyaml(data)}\n`,
  json: (data) => `${JSON.stringify(data, null, 2)}\n`,
  'json with tabs': (data) => `${JSON.stringify(data, null, '\t')}\n`,
  'compact json': (data) => JSON.stringify(data),
};

/** Each step changes the data in place, and gives the intents that should do the same to the text. */
const STEPS = {
  set(data, root, { at, key, text }) {
    const node = fieldOf(fieldOf(root, 'env').items[at], key);
    fc.pre(node.kind === 'scalar');
    data.env[at][key] = text;
    return [{ do: 'set', scalar: node, value: text }];
  },
  insert(data, root, { at, text, nested }) {
    const mapping = fieldOf(root, 'env').items[at];
    data.env[at] = { name: text, ...data.env[at], extra: nested };
    return [
      { do: 'insert-pair', mapping, name: 'extra', value: nested },
      { do: 'insert-pair', mapping, name: 'name', value: text },
    ];
  },
  'remove pairs'(data, root, { at, mask }) {
    const mapping = fieldOf(root, 'env').items[at];
    const pairs = mapping.written.filter((_, index) => mask[index]);
    for (const { name } of pairs) delete data.env[at][name];
    return pairs.map((pair) => ({ do: 'remove-pair', mapping, pair }));
  },
  'remove items'(data, root, { mask }) {
    const sequence = fieldOf(root, 'env');
    data.env = data.env.filter((_, index) => !mask[index]);
    return sequence.items
      .filter((_, index) => mask[index])
      .map((node) => ({ do: 'remove-item', sequence, item: node }));
  },
  move(data, root, { at, key }) {
    const mapping = fieldOf(root, 'env').items[at];
    const { [key]: moved, ...others } = data.env[at];
    data.env[at] = { ...others, [key]: moved };
    return [{ do: 'move-pair', mapping, pair: pairOf(mapping, key), below: mapping.written.at(-1) }];
  },
  split(data, root, { at, key }) {
    const sequence = fieldOf(root, 'env');
    const mapping = sequence.items[at];
    const pairs = Object.entries(data.env[at]);
    const index = pairs.findIndex(([name]) => name === key);
    fc.pre(index > 0);
    data.env.splice(at, 1, Object.fromEntries(pairs.slice(0, index)), Object.fromEntries(pairs.slice(index)));
    return [{ do: 'split-item', sequence, mapping, pair: pairOf(mapping, key) }];
  },
  'copy pairs'(data, root, { at }) {
    const [mapping, [from]] = [fieldOf(root, 'env').items[at], fieldOf(root, 'more').items];
    const pairs = from.pairs.filter(({ name }) => !pairOf(mapping, name));
    for (const { name } of pairs) data.env[at][name] = data.more[0][name];
    return [{ do: 'copy-pairs', from, pairs, mapping }];
  },
  join(data, root, { mask }) {
    data.env = mask[0] ? [...data.more, ...data.env] : [...data.env, ...data.more];
    delete data.more;
    return [
      { do: 'copy-items', from: fieldOf(root, 'more'), to: fieldOf(root, 'env'), at: mask[0] ? 'front' : 'back' },
      { do: 'remove-pair', mapping: root, pair: pairOf(root, 'more') },
    ];
  },
};

const scenario = fc.record({
  lists: fc.oneof(fc.record({ more: list, env: list }), fc.record({ env: list, more: list })),
  step: fc.constantFrom(...Object.keys(STEPS)),
  choice: fc.nat(11),
  mask: fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
  text: scalar,
  nested: value,
  lineBreak: fc.constantFrom('\n', '\r\n'),
  hasLastBreak: fc.boolean(),
});

test.each(Object.keys(STYLES))('edits give the intended data and stay within their entry: %s', (style) => {
  const property = fc.property(scenario, ({ lists, step, choice, lineBreak, hasLastBreak, ...rest }) => {
    const printed = STYLES[style](lists);
    const text = (hasLastBreak ? printed : printed.trimEnd()).replaceAll('\n', lineBreak);
    const document = parseDocument(text);
    const data = JSON.parse(JSON.stringify(toData(document.root)));
    const at = choice % data.env.length;
    const keys = Object.keys(data.env[at]);
    const intents = STEPS[step](data, document.root, { at, key: keys[choice % keys.length], ...rest });

    const edits = editsFor(document, intents);
    const edited = applyEdits(text, edits);
    const result = parseDocument(edited);
    expect(result.faults, edited).toEqual([]);
    expect(JSON.stringify(toData(result.root)), edited).toBe(JSON.stringify(data));
    if (step === 'split') expect(edited.split('# note')).toHaveLength(text.split('# note').length);
    if (style.includes('json')) expect(JSON.parse(edited)).toEqual(data);
    expect(edited.endsWith('\n')).toBe(text.endsWith('\n'));
    expect(edited.replaceAll(lineBreak, '')).not.toMatch(/[\r\n]/);

    const items = fieldOf(document.root, 'env').items;
    const untouched = { join: items, 'remove items': items.filter((_, index) => !rest.mask[index]) }[step];
    for (const { start, end } of untouched ?? items.filter((_, index) => index !== at)) {
      expect(edits.filter((edit) => edit.start < end && edit.end > start)).toEqual([]);
    }
  });
  fc.assert(property);
});

test('printed YAML reads back as the same data', () => {
  const tricky = fc.constantFrom('on', '0o17', '1_000', '1:30', '2024-01-01', '.5', '~', '__proto__', ...awkward);
  const property = fc.property(fc.dictionary(tricky, fc.oneof(tricky, value), { minKeys: 1 }), (data) => {
    expect(JSON.stringify(toData(parseDocument(printYaml(data)).root))).toBe(JSON.stringify(data));
  });
  fc.assert(property);
});
