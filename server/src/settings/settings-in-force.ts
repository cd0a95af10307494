import { expand } from 'brace-expansion';
import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { join, relative } from 'pathe';
import { ReadKey, type Reads } from '../base/reads';
import type { DocumentCache } from '../syntax/yaml/documents';
import type { Files } from '../base/files';
import { isFetched, isInside } from '../base/paths';
import { SETTINGS_FILE, type ReleaseSettings, type Settings } from './schema';
import { BadSettings, readSettingsFile, settingsFilesAbove, type PlacedSettings, type SettingsFile } from './file';

export interface SettingsSources {
  readonly documents: DocumentCache;
  readonly files: Files;
  readonly editorSettings?: PlacedSettings;
  readonly root?: string;
}

/** What holds for one file. */
export interface SettingsInForce extends Pick<Settings, 'deploy' | 'deployedWith'> {
  readonly rules: NonNullable<Settings['rules']>;
  readonly helm: ReleaseSettings;
  readonly isExcluded: boolean;
  /** The nearest `.mergelint.yaml`. */
  readonly file: SettingsFile | undefined;
  /** The editor's settings, then the file's, which win. */
  readonly layers: readonly PlacedSettings[];
}

/** Throws `BadSettings`. */
export function settingsFor(
  { documents, files, editorSettings, root }: SettingsSources,
  asked: string,
): SettingsInForce {
  // Somebody else's repository has no say, so what is downloaded counts as lying at the root of this one.
  const path = root !== undefined && isFetched(asked) ? join(root, SETTINGS_FILE) : asked;
  const [nearest] = settingsFilesAbove(files, path);
  const file = nearest === undefined ? undefined : readSettingsFile(documents, files, nearest);
  const layers = [editorSettings, file].filter((layer) => layer !== undefined);
  const applying = layers.flatMap(({ settings, folder }) => [
    settings,
    ...(settings.overrides ?? []).filter(({ paths }) => matchesAny(paths, folder, path)),
  ]);
  return {
    deploy: applying.findLast(({ deploy }) => deploy)?.deploy,
    deployedWith: applying.findLast(({ deployedWith }) => deployedWith)?.deployedWith,
    rules: merged(applying.map(({ rules }) => rules)),
    helm: merged(layers.map(({ settings }) => settings.helm)),
    isExcluded: layers.some(({ settings, folder }) => matchesAny(settings.exclude ?? [], folder, path)),
    file,
    layers,
  };
}

/** Whether `exclude` leaves a path out. Bad settings leave out nothing, so that a check meets and reports them. */
export function isExcluded(
  sources: SettingsSources & { neverExcluded?: ReadonlySet<string>; reads?: Reads },
  path: string,
): boolean {
  try {
    if (!settingsFor(sources, path).isExcluded) return false;
    sources.reads?.contents.add(ReadKey.exemption + path);
    return !sources.neverExcluded?.has(path);
  } catch (error) {
    if (error instanceof BadSettings) return false;
    throw error;
  }
}

/** A later part wins wherever it states a value. */
export function merged<Part extends object>(parts: readonly (Part | undefined)[]): Part {
  const stated = parts.flatMap((part) => Object.entries(part ?? {})).filter(([, value]) => value !== undefined);
  return Object.fromEntries(stated) as Part;
}

const matchers = new LRUCache<string, Ignore>({ max: 1000 });

/** As in `.gitignore`, with braces. Each glob is matched on its own, so that `!` works below an excluded folder too. */
function matchesAny(globs: readonly string[], folder: string, path: string): boolean {
  if (globs.length === 0 || path === folder || !isInside(folder, path)) return false;
  const local = relative(folder, path);
  const last = globs.findLast((glob) => {
    const matcher =
      matchers.get(glob) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add(toGitignoreLines(glob));
    matchers.set(glob, matcher);
    return matcher.ignores(local);
  });
  return last !== undefined && !last.startsWith('!');
}

/** Settings may also say `./a`, `a\b`, `{a,b}` and `@(a|b)`. The prefix keeps `#` from starting a comment. */
function toGitignoreLines(glob: string): string[] {
  const bare = glob
    .replace(/^!/, '')
    .replaceAll('\\', '/')
    .replace(/\/$/, '')
    .replace(/[@+*?]?\(([^()|]*\|[^()]*)\)/g, (_, choices: string) => `{${choices.replaceAll('|', ',')}}`);
  const line = bare.includes('/') ? bare.replace(/^(\.?\/)?/, '/') : `**/${bare}`;
  // `a/**` stands for `a` itself too, and `[id]` for a folder of that very name.
  const lines = bare === '' ? [] : expand(line.replace(/(?<=.)\/\*\*$/, ''), { max: 1000 });
  return lines.flatMap((each) => [each, each.replace(/[[\]]/g, '\\$&')]);
}
