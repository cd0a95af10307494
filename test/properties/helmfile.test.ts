import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HELMFILE_CASES, helmfileCaseFiles } from '../support/helmfile-cases';
import { project } from '../support/project';
import { runs } from '../support/seed';

const NAMES = Object.keys(HELMFILE_CASES).filter((name) => !/patches|manifests|folder/.test(name));
const WRONG = [
  ...['', 'null', '0', '[]', '{}', '[[]]', '[null]', '*a', '<<', '"\\0"', '..', '/', '**/[', '\n---\n', '\n- ', ': '],
  ...['{{', '{{ . }}', '{{ end }}', '{{ env "A" }}', '{{ exec "a" list }}', 'ref+a://b', '{{ readFile "." }}'],
];

/** A case, with one word of one of its files replaced. */
const spoiled = fc
  .tuple(fc.constantFrom(...NAMES), fc.nat(3), fc.nat(), fc.constantFrom(...WRONG))
  .map(([name, which, index, wrong]) => {
    const files = Object.entries(HELMFILE_CASES[name]);
    const [file, text] = files[which === 0 ? index % files.length : 0];
    const words = [...text.matchAll(/[\w./]+|\[[^[\]\n]*\]|\{[^{}\n]*\}/g)];
    const { 0: word, index: start } = words[index % words.length];
    return { ...HELMFILE_CASES[name], [file]: text.slice(0, start) + wrong + text.slice(start + word.length) };
  });

test('a helmfile with any wrong word causes no internal failure, and is reported inside its own files', async () => {
  vi.stubEnv('MERGELINT_DEBUG', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  await fc.assert(
    fc.asyncProperty(fc.array(spoiled, { minLength: 15, maxLength: 15 }), async (cases) => {
      const files = helmfileCaseFiles(Object.fromEntries(cases.entries()));
      const { check, root } = project(files);
      const { findings } = await check();
      for (const { at, message } of findings) {
        expect(at.end, message).toBeLessThanOrEqual(files[at.file.slice(root.length + 1)].length);
        // The letters that spell a stand-in inside helmfile's YAML must not reach the user.
        expect(message).not.toMatch(/[\u1405\u140A]|undefined|\[object/);
      }
    }),
    runs(4),
  );
});
