import { expect, test } from 'vitest';
import { readFieldTable } from '../../server/src/kube/schema/fields';
import data from '../../server/src/kube/schema/fields.json';
import { findStrayFields, pathOf } from '../../server/src/kube/schema/stray-fields';
import { parseDocument } from '../../server/src/syntax/yaml/parse';

const table = readFieldTable(data);

/** The table as it would be had it been made when `version` was the newest. */
function tableUpTo(version: string) {
  const isThere = (word) => Number(word.split('@')[1] ?? 0) <= Number(version.split('.')[1]);
  const lines = Object.entries(data.types).map(([name, line]) => [name, line.split(' ').filter(isThere).join(' ')]);
  return readFieldTable({ ...data, versions: [version], types: Object.fromEntries(lines.filter(([, line]) => line)) });
}

/** An object with every field at every depth, or else with those that `isWanted` picks and what leads to them. */
function sample(type, isWanted, outer = []) {
  const fields = [...type.fields].flatMap(([name, field]) => {
    const inner = field.type && !outer.includes(field.type) ? sample(field.type, isWanted, [...outer, type]) : {};
    const value = { scalar: 'x', list: [inner], map: { key: inner } }[field.form] ?? inner;
    return isWanted(field) || Object.keys(inner).length > 0 ? [[name, value]] : [];
  });
  return Object.fromEntries(fields);
}

const objectsWith = (isWanted) =>
  Object.keys(data.kinds).map((name) => {
    const [apiVersion, kind] = name.split(' ');
    const { root } = parseDocument(JSON.stringify(sample(table.kind(apiVersion, kind), isWanted)));
    return { apiVersion, kind, root };
  });

// What is written beside a field decides where it may belong.
const OBJECTS = [...objectsWith(() => true), ...objectsWith(({ since }) => since > 0)];

const report = (known, objects) =>
  objects.flatMap((object) => findStrayFields(known, object).map(({ owner, pair }) => `${pathOf(owner)}.${pair.name}`));

test.each(data.versions)('a table that ends at %s reports no field that a later version added', (version) => {
  expect(report(tableUpTo(version), OBJECTS)).toEqual([]);
});

test('the oldest table lacks those fields, and still reports a mistake', () => {
  const oldest = tableUpTo(data.versions[0]);
  expect([table, oldest].map((each) => each.type('PodSpec').fields.has('resources'))).toEqual([true, false]);
  const { root } = parseDocument('spec: { containers: [{ limits: {} }], resources: {} }');
  expect(report(oldest, [{ apiVersion: 'v1', kind: 'Pod', root }])).toEqual(['spec.containers[0].limits']);
});
