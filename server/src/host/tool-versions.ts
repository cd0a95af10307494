import { join } from 'pathe';
import { UnreadableFile, type Files } from '../base/files';
import { foldersUpFrom } from '../base/paths';

/** asdf and mise both read it. */
export const TOOL_VERSIONS = '.tool-versions';

/** Of those in one folder, an earlier one wins, as in mise. */
const VERSION_FILES = [
  ...['.mise.local.toml', 'mise.local.toml', '.mise.toml', 'mise.toml', '.mise/config.toml', 'mise/config.toml'],
  ...['.config/mise.toml', '.config/mise/config.toml', TOOL_VERSIONS],
];

/** What else mise calls a program. The list is closed, since such a name says where a program comes from. */
const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  kustomize: ['aqua:kubernetes-sigs/kustomize'],
  kubectl: ['aqua:kubernetes/kubectl', 'aqua:kubernetes/kubernetes/kubectl'],
};

/** Not `path:`, `ref:` or a template, with which a repository could choose what runs. */
const PLAIN_VERSION = /^v?\d+(\.\d+){0,3}$/;

/** The line of `.tool-versions` for the version of a program that holds in a folder, if that is a plain number. */
export function findVersionLine(files: Files, folder: string, program: string): string | undefined {
  const names = [program, ...(OTHER_NAMES[program] ?? [])];
  for (const file of foldersUpFrom(folder).flatMap((above) => listVersionFiles(files, above))) {
    const versions = readVersions(files, file);
    const name = names.find((each) => versions.has(each));
    if (name === undefined) continue;
    const version = versions.get(name);
    return typeof version === 'string' && PLAIN_VERSION.test(version) ? `${name} ${version}\n` : undefined;
  }
  return undefined;
}

function listVersionFiles(files: Files, folder: string): string[] {
  const names = files.list(folder);
  return VERSION_FILES.filter((name) => names.includes(name.replace(/\/.*/, ''))).map((name) => join(folder, name));
}

function readVersions(files: Files, file: string): Map<string | undefined, unknown> {
  if (files.kind(file) !== 'file') return new Map();
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few runs need it, and a caller cannot wait
  const { parse, TomlError } = require('smol-toml') as typeof import('smol-toml');
  try {
    const text = files.text(file) ?? '';
    if (file.endsWith(TOOL_VERSIONS)) {
      return new Map(
        Array.from(text.matchAll(/^[ \t]*(\S+)[ \t]+([^\s#]+)/gm), ([, name, version]) => [name, version]),
      );
    }
    return new Map(Object.entries(parse(text).tools ?? {}).map(([name, entry]) => [name, firstVersion(entry)]));
  } catch (error) {
    // The shim then says that it has no version.
    if (error instanceof UnreadableFile || error instanceof TomlError) return new Map();
    throw error;
  }
}

/** mise takes `"5.4"`, `{ version = "5.4" }` or a list of these. */
function firstVersion(entry: unknown): unknown {
  const [first] = [entry].flat();
  return typeof first === 'object' && first !== null && 'version' in first ? first.version : first;
}
