// The peer of `check`: it reads and parses the YAML files of a folder, and does nothing with them.
import fs from 'node:fs';
import path from 'node:path';
import { loadAll } from 'js-yaml';

const [folder] = process.argv.slice(2);

for (const name of fs.readdirSync(folder, { recursive: true })) {
  if (!/\.ya?ml$/.test(name)) continue;
  try {
    loadAll(fs.readFileSync(path.join(folder, name), 'utf8'));
  } catch {
    // js-yaml gives up on a file with a repeated key, or with a template in it.
  }
}
