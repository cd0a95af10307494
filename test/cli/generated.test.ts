import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated-files';

test('the pages of the rules and the schema are what `npx tsx scripts/generate-docs.ts` writes', () => {
  const paths = [...readdirSync('docs/rules').map((name) => `docs/rules/${name}`), 'schemas/mergelint.schema.json'];
  const onDisk = paths.map((path) => [path, readFileSync(path, 'utf8')]);
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(generatedFiles()));
});
