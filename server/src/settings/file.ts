import { LRUCache } from 'lru-cache';
import { dirname, join } from 'pathe';
import type { DocumentCache } from '../syntax/yaml/documents';
import { fieldOf, itemsAt, pairOf, type YamlNode } from '../syntax/yaml/tree';
import { UnreadableFile, type Files } from '../base/files';
import { foldersUpFrom, parentOf } from '../base/paths';
import { printable } from '../base/quote';
import { startOfFile, type SourceSpan } from '../base/span';
import { PLACEHOLDER, SETTINGS_FILE, validateSettings, type Settings } from './schema';

export interface PlacedSettings {
  readonly settings: Settings;
  /** Where its paths and globs count from. */
  readonly folder: string;
}

export interface SettingsFile extends PlacedSettings {
  readonly file: string;
  /** Where a setting is written, or the nearest thing to it. */
  placeOf(path: readonly (string | number)[]): SourceSpan;
}

export class BadSettings extends Error {
  constructor(
    readonly at: SourceSpan,
    message: string,
  ) {
    super(message);
  }
}

/** The settings files in a file's folder and above it, nearest first. */
export function settingsFilesAbove(files: Files, file: string): string[] {
  return candidatesAbove.memo(parentOf(file)).filter((candidate) => files.kind(candidate) === 'file');
}

/** One check asks about the same folder many times. */
const candidatesAbove = new LRUCache<string, string[]>({
  max: 100,
  memoMethod: (folder) => foldersUpFrom(folder).map((above) => join(above, SETTINGS_FILE)),
});

const settingsByRoot = new WeakMap<YamlNode, Settings>();

/** Throws `BadSettings`. */
export function readSettingsFile(documents: DocumentCache, files: Files, file: string): SettingsFile {
  const parsed = documents.parseStream(textOf(files, file));
  const [placed, extra] = parsed.filter(({ document }) => document.root ?? document.faults.length > 0);
  const span = (start: number, end = start): SourceSpan => {
    const offset = placed?.start ?? 0;
    return { file, start: offset + start, end: offset + end };
  };
  const [syntaxFault] = placed?.document.faults ?? [];
  if (placed && syntaxFault) {
    const advice = adviseQuotes(placed.document.text, syntaxFault.start);
    throw new BadSettings(span(syntaxFault.start), `The settings are not valid YAML: ${syntaxFault.message}.${advice}`);
  }
  if (extra)
    throw new BadSettings({ file, start: extra.start, end: extra.start }, 'The settings must be one YAML document.');
  const root = placed?.document.root;
  const placeOf = (path: readonly (string | number)[]): SourceSpan => {
    let node = root;
    let place = root;
    for (const step of path) {
      const item = typeof step === 'number' ? itemsAt(node)[step] : undefined;
      place = item ?? pairOf(node, String(step))?.key ?? place;
      node = item ?? fieldOf(node, String(step));
    }
    return span(place?.start ?? 0, place?.kind === 'scalar' ? place.end : undefined);
  };
  if (!root) return { settings: {}, folder: dirname(file), file, placeOf };
  const known = settingsByRoot.get(root);
  const result = known ? { settings: known } : validateSettings(asSettingsData(root, placed.document.text));
  if ('fault' in result) throw new BadSettings(placeOf(result.fault.path), printable(result.fault.message));
  settingsByRoot.set(root, result.settings);
  return { settings: result.settings, folder: dirname(file), file, placeOf };
}

/** A brace or a star means something else to YAML. */
function adviseQuotes(text: string, offset: number): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset) + 1).split('\n', 1);
  const bare = line.replace(/"[^"]*"|'[^']*'|\s#.*/g, '');
  const [placeholder] = bare.match(PLACEHOLDER) ?? [];
  if (placeholder) return ` Put each text that holds \`${placeholder}\` in quotes.`;
  return /\beach:\s+[*{[!]/.test(bare) ? ' Put the glob in quotes.' : '';
}

function textOf(files: Files, file: string): string {
  try {
    return files.text(file) ?? '';
  } catch (error) {
    throw error instanceof UnreadableFile ? new BadSettings(startOfFile(file), error.reason) : error;
  }
}

/** Every setting is text, so `off` and `1.30` count as they are written. A key with no value is as good as absent. */
function asSettingsData(node: YamlNode, text: string): unknown {
  if (node.kind === 'sequence') return node.items.map((item) => asSettingsData(item, text));
  if (node.kind === 'mapping') {
    return Object.fromEntries(node.pairs.map(({ name, value }) => [name, asSettingsData(value, text)]));
  }
  if (node.value === null) return undefined;
  const { start, end } = node.aliasOf ?? node;
  return typeof node.value === 'string' ? node.value : text.slice(start, end);
}
