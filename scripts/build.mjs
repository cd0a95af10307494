// Bundles the command, the server and the extension into dist/. It prints nothing on standard output, which `npm pack` owns.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const BUNDLES = [
  { name: 'mergelint.js', entry: 'server/src/main.ts', banner: '#!/usr/bin/env node', mode: 0o755 },
  { name: 'server.js', entry: 'server/src/lsp/server.ts', importedAs: './lsp/server' },
  { name: 'cli.js', entry: 'server/src/cli/program.ts', importedAs: './cli/program' },
  { name: 'libraries/network.js', entry: 'server/src/host/network/network.ts', importedAs: './network/network' },
  { name: 'extension.js', entry: 'client/src/extension.ts' },
];

/** The command's cached results hold only for the same bundle, so that must change with the tables beside it. */
const schemas = join(root, 'server/src/kube/schema');
const TABLES_DIGEST = readdirSync(schemas)
  .filter((name) => name.endsWith('.json'))
  .reduce((hash, name) => hash.update(readFileSync(join(schemas, name))), createHash('sha1'))
  .digest('hex');

/** A library that the source loads only on demand gets a file of its own, so that no start has to read it. */
const libraries = new Map();
const librariesApart = {
  name: 'libraries-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^[^.]/ }, ({ path, kind, importer }) => {
      if (importer.includes('node_modules', root.length) || !/^(require-call|dynamic-import)$/.test(kind)) return null;
      const name = `libraries/${path.replace(/\W+/g, '-').replace(/^-/, '')}.js`;
      libraries.set(name, { name, entry: path });
      return { path: `./${name}`, external: true };
    });
  },
};

/** The server, the command and the network code are bundles of their own, since each starts faster without the others. */
const programsApart = {
  name: 'programs-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, kind }) => {
      const program = kind === 'dynamic-import' && BUNDLES.find(({ importedAs }) => importedAs === path);
      return program ? { path: `./${program.name}`, external: true } : null;
    });
  },
};

/** A table that the source loads on demand is a file of its own too. The catalog's holds its source and its licence. */
const tables = new Map();
const tablesApart = {
  name: 'tables-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.json$/ }, ({ path, kind, importer, resolveDir }) => {
      if (kind !== 'require-call' || importer.includes('node_modules', root.length)) return null;
      const name = `libraries/${basename(path)}`;
      tables.set(name, JSON.parse(readFileSync(join(resolveDir, path), 'utf8')));
      return { path: `./${name}`, external: true };
    });
  },
};

const inputs = [
  ...(await Promise.all(BUNDLES.map(bundle))),
  ...(await Promise.all([...libraries.values()].map(bundle))),
];
for (const [name, table] of tables) publish(name, JSON.stringify(table));
publish('THIRD-PARTY-NOTICES.txt', noticesFor(inputs.flat()));

/** Returns the paths of the files that went into the bundle. */
async function bundle({ name, entry, banner = '', mode }) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    banner: { js: banner },
    footer: { js: `// ${TABLES_DIGEST}` },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // The libraries are CommonJS too, and `require` gives their exports by name.
    supported: { 'dynamic-import': false },
    external: ['vscode'],
    plugins: [librariesApart, programsApart, tablesApart],
    // The library's build for Node reads an environment variable at every token, and may then print to standard output.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    minify: true,
    legalComments: 'none',
    metafile: true,
    write: false,
  }).catch(() => process.exit(1)); // esbuild has printed the errors.
  publish(name, outputFiles[0].contents, mode);
  return Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
}

/** A program that starts during a build sees the old file or the new one, never a part. */
function publish(name, content, mode) {
  const file = join(dist, name);
  const temporary = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(temporary, content, { mode });
  renameSync(temporary, file);
}

function noticesFor(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(root, folder, file), 'utf8').trim();
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
  for (const { source, licence } of tables.values())
    if (licence) notices.push(`List keys from ${source}\n\n${licence}`);
  return `${['mergelint bundles these libraries.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
