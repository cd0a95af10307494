import { decodeText } from '../../base/encoding';
import { textAt } from '../../helm/chart/metadata';
import { parseDocument } from '../../syntax/yaml/parse';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../syntax/yaml/tree';

export interface IndexEntry {
  readonly version: string;
  /** Parses the rest, which only the chosen version needs. */
  readArchive(): { readonly url: string | undefined; readonly digest: string };
}

/** The versions of a chart, in the order of the index. */
export type ChartIndex = (chart: string) => IndexEntry[];

/**
 * Reads an `index.yaml`; undefined if it is not one. To parse 50 MB of YAML would take a minute, so it is cut up by its
 * indentation, and only single fields are parsed.
 */
export function readChartIndex(bytes: Buffer): ChartIndex | undefined {
  const text = toByteString(bytes);
  const json = /^\s*\{/.test(text) ? readJsonIndex(text) : undefined;
  if (json) return json;
  const entries = blockValue(splitMapping(text.replace(/^---(?=\s)/m, '')).get('entries'));
  if (entries === undefined) return readWholeIndex(text);
  const charts = splitMapping(entries);
  return (chart) => {
    const field = charts.get(chart);
    const items = blockValue(field);
    return items === undefined ? itemsAt(parse(field), chart).map(toEntry) : splitBlock(items, '').map(sliceEntry);
  };
}

/** One character for each byte of UTF-8, since a single wide character would double the size of the whole string. */
function toByteString(bytes: Buffer): string {
  const isUtf16 = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
  return (isUtf16 ? Buffer.from(decodeText(bytes)) : bytes).toString('latin1').replace(/^\xEF\xBB\xBF/, '');
}

function fromByteString(text: string): string {
  return Buffer.from(text, 'latin1').toString();
}

function parse(text = ''): YamlNode | undefined {
  return parseDocument(fromByteString(text)).root;
}

/** For the flow style, which no common tool writes. */
function readWholeIndex(text: string): ChartIndex | undefined {
  const entries = text.includes('entries') ? fieldOf(parse(text), 'entries') : undefined;
  return entries && ((chart) => itemsAt(entries, chart).map(toEntry));
}

function toEntry(node: YamlNode | undefined): IndexEntry {
  return {
    version: textAt(node, 'version'),
    readArchive: () => ({ url: stringAt(itemsAt(node, 'urls')[0]), digest: textAt(node, 'digest') }),
  };
}

function sliceEntry(item: string): IndexEntry {
  const mapping = item.replace(/-(\s+&\S+(?=\s*\n))?/, (dash) => dash.replace(/\S/g, ' '));
  const fields = splitMapping(mapping);
  const version = fields.get('version');
  if (version === undefined) return toEntry(parse(mapping));
  return {
    version: /^[^:]*: +(["']?)([\w.+-]+)\1\s*$/.exec(version)?.[2] ?? textAt(parse(version), 'version'),
    readArchive: () => toEntry(parse([fields.get('urls'), fields.get('digest')].join('\n'))).readArchive(),
  };
}

/** The text of each field of a block mapping, with its key. */
function splitMapping(text: string): Map<string, string> {
  // A list may be indented as far as its key.
  const fields = splitBlock(text, String.raw`(?!-\s)`);
  return new Map(fields.map((field) => [/^ *["']?([^\s"':]*)/.exec(field)?.[1] ?? '', field]));
}

/** Cuts before each line that is indented as the first one is, and that meets `condition`. */
function splitBlock(text: string, condition: string): string[] {
  const indentation = /^( *)[^\s#%]/m.exec(text)?.[1]?.length ?? 0;
  const lines = new RegExp(String.raw`(?:^|\n)(?= {${indentation}}${condition}[^\s#])`, 'g');
  const starts = Array.from(text.matchAll(lines), (match) => match.index + match[0].length);
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

/** The lines below a key; undefined if the value is not written in block style. */
function blockValue(field = ''): string | undefined {
  const key = /^[^\n:]*:[ \t]*(&\S+[ \t]*)?(#.*)?\r?\n(?!\s*[[{])/.exec(field);
  return key ? field.slice(key[0].length) : undefined;
}

function readJsonIndex(text: string): ChartIndex | undefined {
  try {
    const { entries } = JSON.parse(text) as { entries: Record<string, Record<string, unknown>[] | null> };
    const charts = new Map(Object.entries(entries).map(([name, items]) => [name, items?.map(toJsonEntry)]));
    return (chart) => charts.get(chart) ?? [];
  } catch {
    return undefined;
  }
}

/** Keeps no more of an item than it needs. */
function toJsonEntry(item: Record<string, unknown> | null): IndexEntry {
  const { version = '', urls, digest = '' } = item ?? {};
  const url: unknown = Array.isArray(urls) ? urls[0] : undefined;
  return {
    version: String(version),
    readArchive: () => ({ url: typeof url === 'string' ? fromByteString(url) : undefined, digest: String(digest) }),
  };
}
