import { basename, dirname, join, relative, resolve } from 'pathe';
import { editsFor } from '../edit/apply-intent';
import { printYaml } from '../syntax/yaml/print';
import { pairOf } from '../syntax/yaml/tree';
import { UnreadableFile } from '../base/files';
import type { Host } from '../base/host';
import { isInside } from '../base/paths';
import { applyEdits } from '../base/span';
import { acceptedFilesFor, printAccepted, readAccepted, type AcceptedEntry } from '../settings/accepted';
import { SETTINGS_FILE } from '../settings/schema';
import { readSettingsFile, settingsFilesAbove } from '../settings/file';
import type { SettingsSources } from '../settings/settings-in-force';
import { placesById } from '../check/accepted';
import { runCheck, type OnProgress, type Report } from './report';
import type { Caches } from '../deployment/context';
import { planJobs, STANDARD_INPUT, withSearches, type Selection } from '../cli/selection';

export interface Acceptance {
  readonly file: string;
  /** The settings files that were changed or made, to name the file. */
  readonly namedIn: readonly string[];
  /** The settings files that should name it, and were left alone: they name another, or cannot be changed. */
  readonly notNamedIn: readonly string[];
}

/** Records today's findings, and names the record in the settings. Throws `BadSettings` and `UnreadableFile`. */
export async function writeAccepted(
  host: Host,
  caches: Caches,
  selection: Selection,
  path: string,
  onProgress?: OnProgress,
): Promise<Acceptance> {
  const { disk, workingFolder } = host;
  const file = resolve(workingFolder, path);
  // Reading it first also keeps a mistyped name from overwriting some other file.
  const old = disk.kind(file) === 'file' && disk.bytes(file)?.length ? readAccepted(disk, file) : new Map();
  const report = await runCheck(
    withSearches(await planJobs(host, caches, { ...selection, accepted: false })),
    onProgress,
  );
  const entries = withFindings(entriesOfOthers(host, old, report), report);
  await host.write(file, printAccepted(file, entries));

  const named = selection.paths.map((each) => resolve(workingFolder, each));
  const places = [
    ...named.map((each) => (disk.kind(each) === 'folder' ? join(each, SETTINGS_FILE) : each)),
    ...report.findings.map(({ at }) => at.file),
  ];
  return { file, ...(await nameInSettings(host, { documents: caches.documents, files: disk }, file, places)) };
}

/** The entries that this run knows nothing of: something finds them that was not checked now, or is broken. */
function entriesOfOthers(
  { disk }: Host,
  old: ReadonlyMap<string, AcceptedEntry>,
  { unmerged }: Report,
): Map<string, AcceptedEntry> {
  const checked = new Set(unmerged.map(({ foundBy }) => foundBy));
  for (const { foundBy, findings } of unmerged) {
    if (findings.some(({ problem }) => problem?.kind === 'broken')) checked.delete(foundBy);
  }
  const exists = (path: string): boolean => disk.kind(path) !== undefined || basename(path) === STANDARD_INPUT;
  return new Map(
    [...old].flatMap(([id, entry]) => {
      const foundBy = entry.foundBy.filter((path) => !checked.has(path) && exists(path));
      return foundBy.length > 0 ? [[id, { ...entry, foundBy }]] : [];
    }),
  );
}

function withFindings(entries: Map<string, AcceptedEntry>, { unmerged }: Report): AcceptedEntry[] {
  for (const { foundBy, findings } of unmerged) {
    for (const [id, { identity, starts }] of placesById(findings)) {
      const known = entries.get(id);
      const count = Math.max(starts.length, known?.count ?? 0);
      entries.set(id, { ...identity, count, foundBy: [...new Set([...(known?.foundBy ?? []), foundBy])] });
    }
  }
  return [...entries.values()];
}

async function nameInSettings(
  host: Host,
  sources: SettingsSources,
  file: string,
  places: readonly string[],
): Promise<Omit<Acceptance, 'file'>> {
  const { workingFolder, disk } = host;
  const [namedIn, notNamedIn] = [new Set<string>(), new Set<string>()];
  for (const place of new Set(places)) {
    if (acceptedFilesFor(sources, place).includes(file)) continue;
    const home = isInside(workingFolder, place) ? workingFolder : dirname(place);
    const [settingsFile = join(home, SETTINGS_FILE)] = settingsFilesAbove(disk, place);
    if (notNamedIn.has(settingsFile)) continue;
    const text = withSetting(sources, settingsFile, relative(dirname(settingsFile), file));
    if (text !== undefined && (await tryWriting(host, settingsFile, text))) namedIn.add(settingsFile);
    else notNamedIn.add(settingsFile);
  }
  return { namedIn: [...namedIn], notNamedIn: [...notNamedIn] };
}

async function tryWriting(host: Host, file: string, text: string): Promise<boolean> {
  try {
    await host.write(file, text);
    return true;
  } catch (error) {
    if (error instanceof UnreadableFile) return false;
    throw error;
  }
}

/** The text of a settings file with `accepted` in it. Undefined where it names another file already. */
function withSetting({ documents, files }: SettingsSources, settingsFile: string, value: string): string | undefined {
  const text = files.text(settingsFile) ?? '';
  if (readSettingsFile(documents, files, settingsFile).settings.accepted !== undefined) return undefined;
  const placed = documents.parseStream(text).find(({ document }) => document.root);
  const mapping = placed?.document.root;
  if (!placed || mapping?.kind !== 'mapping') return text.replace(/[^\n]$/, '$&\n') + printYaml({ accepted: value });
  const empty = pairOf(mapping, 'accepted')?.value;
  const edits = editsFor(placed.document, [
    empty?.kind === 'scalar'
      ? { do: 'set', scalar: empty, value }
      : { do: 'insert-pair', mapping, name: 'accepted', value },
  ]);
  return edits && text.slice(0, placed.start) + applyEdits(text.slice(placed.start), edits);
}
