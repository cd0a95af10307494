import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { RULE_CODES } from '../../server/src/base/codes';
import { readEditorSettings } from '../../server/src/settings/editor';
import { settingsSchema } from '../../server/src/settings/schema';

const { properties } = manifest.contributes.configuration;
const defaults = Object.entries(properties).map(([key, setting]) => [key.replace('mergelint.', ''), setting.default]);

test('the extension declares every setting and rule that the server reads', () => {
  const editorOnly = ['baseline', 'scope', 'values', 'allowHosts', 'onlyAllowedHosts', 'mirrors'];
  const names = [...Object.keys(settingsSchema.entries), ...editorOnly];
  expect(defaults.map(([name]) => name).sort()).toEqual(names.sort());
  expect(Object.keys(properties['mergelint.rules'].properties)).toEqual(RULE_CODES);
});

test("its defaults are valid, and are the server's own", () => {
  const { shared, ...own } = readEditorSettings(Object.fromEntries(defaults));
  expect({ ...own, shared: {} }).toEqual(readEditorSettings({}));
  expect(Object.values(shared).flatMap(Object.keys)).toEqual([]);
});
