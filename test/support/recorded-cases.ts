import fs from 'node:fs';

const CASES = new URL('../truth/cases/', import.meta.url);

/** What a real API server did with each recorded change. `setup` holds the file with a CRD that it needs. */
export function recordedCases() {
  return fs.readdirSync(CASES).map((name) => {
    const read = (file) => {
      const url = new URL(`${name}/${file}`, CASES);
      return fs.existsSync(url) ? fs.readFileSync(url, 'utf8') : undefined;
    };
    const setup = read('setup.yaml');
    return {
      name,
      before: read('before.yaml'),
      after: read('after.yaml'),
      setup: setup ? { 'setup.yaml': setup } : {},
      outcome: JSON.parse(read('outcome.json')),
    };
  });
}
