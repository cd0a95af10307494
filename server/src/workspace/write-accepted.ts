import { basename, dirname, join, relative } from 'pathe';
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
import { mainFileOf, STANDARD_INPUT } from '../deployment/deployment';
import type { DocumentCache } from '../syntax/yaml/documents';
import { findGitRoot } from './git';
import type { CheckedItem, Report } from './report';
import { listClaims } from './tree';

export interface Acceptance {
  readonly file: string;
  /** The settings files that were changed or made, to name the file. */
  readonly namedIn: readonly string[];
  /** The settings files that should name it, and were left alone: they name another, or cannot be changed. */
  readonly notNamedIn: readonly string[];
}

/** What a file of accepted findings holds, if there is one. Reading it keeps a mistyped name from overwriting another. */
export function readEarlierAccepted({ disk }: Host, file: string): ReadonlyMap<string, AcceptedEntry> {
  return disk.kind(file) === 'file' && disk.bytes(file)?.length ? readAccepted(disk, file) : new Map();
}

/** Records the findings of a report, and names the record in the settings. Throws `BadSettings` and `UnreadableFile`. */
export async function writeAccepted(
  host: Host,
  documents: DocumentCache,
  file: string,
  named: readonly string[],
  report: Report,
): Promise<Acceptance> {
  const { disk } = host;
  const entries = withFindings(entriesOfOthers(host, readEarlierAccepted(host, file), report), report);
  await write(host, file, printAccepted(file, entries));
  const places = [
    ...named.map((each) => (disk.kind(each) === 'folder' ? join(each, SETTINGS_FILE) : each)),
    ...report.findings.map(({ at }) => at.file),
  ];
  return { file, ...(await nameInSettings(host, { documents, files: disk }, file, places)) };
}

function write(host: Host, file: string, text: string): Promise<void> {
  const { disk, workingFolder } = host;
  return host.write(file, text, { was: disk.text(file), within: findGitRoot(disk, workingFolder) ?? workingFolder });
}

/** The entries that this run knows nothing of: something finds them that was not checked now, or not rendered. */
function entriesOfOthers(
  { disk }: Host,
  old: ReadonlyMap<string, AcceptedEntry>,
  report: Report,
): Map<string, AcceptedEntry> {
  const filesOf = ({ item, worklist }: CheckedItem): string[] =>
    item.task === 'check' ? [mainFileOf(item.deployment), ...listClaims(worklist.inventory, item.node)] : [];
  const checked = new Set(report.checked.flatMap(filesOf));
  for (const each of report.checked) {
    if (each.result.problems.some(({ kind }) => kind === 'broken'))
      filesOf(each).forEach((file) => checked.delete(file));
  }
  const exists = (path: string): boolean => disk.kind(path) !== undefined || basename(path) === STANDARD_INPUT;
  return new Map(
    [...old].flatMap(([id, entry]) => {
      const foundBy = entry.foundBy.filter((path) => !checked.has(path) && exists(path));
      return foundBy.length > 0 ? [[id, { ...entry, foundBy }]] : [];
    }),
  );
}

function withFindings(entries: Map<string, AcceptedEntry>, { checked }: Report): AcceptedEntry[] {
  for (const { item, result } of checked) {
    for (const [id, { identity, starts }] of placesById(result.findings)) {
      const known = entries.get(id);
      const count = Math.max(starts.length, known?.count ?? 0);
      const foundBy = item.task === 'releases' ? identity.file : mainFileOf(item.deployment);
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
    await write(host, file, text);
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
