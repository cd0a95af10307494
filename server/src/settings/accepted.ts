import { dirname, relative, resolve } from 'pathe';
import * as v from 'valibot';
import { UnreadableFile, type Files } from '../base/files';
import { quoted } from '../base/quote';
import { startOfFile } from '../base/span';
import { BadSettings, readSettingsFile, settingsFilesAbove } from './file';
import type { SettingsSources } from './settings-in-force';

const FORMAT_VERSION = 1;

const entrySchema = v.object({
  file: v.string(),
  code: v.string(),
  resource: v.optional(v.string()),
  list: v.optional(v.string()),
  key: v.optional(v.string()),
  count: v.pipe(v.number(), v.integer(), v.minValue(1)),
  /** The charts, values files or overlays whose check finds it, where that is not the check of `file` itself. */
  foundBy: v.optional(v.array(v.string())),
});

/** What a finding is known by. It holds no line and no index, so it survives moved lines. */
export type Identity = Omit<v.InferOutput<typeof entrySchema>, 'count' | 'foundBy'>;

/** Its paths are absolute. */
export interface AcceptedEntry extends Identity {
  readonly count: number;
  readonly foundBy: readonly string[];
}

export function acceptedId({ file, code, resource, list, key }: Identity): string {
  return [file, code, resource, list, key].join('\0');
}

/** The files that the settings above a path name as `accepted`. Throws `BadSettings`. */
export function acceptedFilesFor({ documents, files, editorSettings }: SettingsSources, path: string): string[] {
  const written = settingsFilesAbove(files, path).map((file) => readSettingsFile(documents, files, file));
  return [...written, ...(editorSettings ? [editorSettings] : [])].flatMap(({ settings: { accepted }, folder }) =>
    accepted === undefined ? [] : [resolve(folder, accepted)],
  );
}

const lastRead = new Map<string, { text: string; entries: ReadonlyMap<string, AcceptedEntry> }>();

/** The entries of a file by their ids. Throws `BadSettings`. */
export function readAccepted(files: Files, file: string): ReadonlyMap<string, AcceptedEntry> {
  const fail = (message: string): never => {
    throw new BadSettings(startOfFile(file), message);
  };
  let text: string | undefined;
  try {
    text = files.text(file);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return fail(error.reason);
  }
  if (text === undefined) return fail('There is no such file of accepted findings. Write it with `--write-accepted`.');
  const known = lastRead.get(file);
  if (known?.text === text) return known.entries;

  const data = jsonOrUndefined(text);
  if (v.is(v.object({ version: v.pipe(v.number(), v.notValue(FORMAT_VERSION)) }), data)) {
    const version = quoted(data.version);
    fail(`These accepted findings have format version ${version}, and this mergelint reads version ${FORMAT_VERSION}.`);
  }
  if (!v.is(v.object({ version: v.literal(FORMAT_VERSION), accepted: v.array(entrySchema) }), data)) {
    return fail(
      'This is not a file of accepted findings, or it is damaged. Restore it, or delete it and write it again.',
    );
  }
  const absolute = (path: string): string => resolve(dirname(file), path);
  const entries = new Map(
    data.accepted.map(({ foundBy, ...written }) => {
      const entry = { ...written, file: absolute(written.file), foundBy: (foundBy ?? [written.file]).map(absolute) };
      return [acceptedId(entry), entry];
    }),
  );
  lastRead.set(file, { text, entries });
  return entries;
}

function jsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with one entry a line, sorted, so that a change makes a small diff. */
export function printAccepted(file: string, entries: readonly AcceptedEntry[]): string {
  const local = (path: string): string => relative(dirname(file), path);
  const lines = entries.map(({ file: own, code, resource, list, key, count, foundBy }) => {
    const finders = foundBy.join() === own ? undefined : foundBy.map(local).sort();
    return `\n    ${JSON.stringify({ file: local(own), code, resource, list, key, count, foundBy: finders })}`;
  });
  return `{\n  "version": ${FORMAT_VERSION},\n  "accepted": [${lines.sort().join(',')}\n  ]\n}\n`;
}
