import { decodeText } from '../../base/encoding';
import { DOWNLOAD_LIMITS, inMegabytes } from '../../base/limits';
import { textAt } from '../../helm/chart/metadata';
import { parseDocument } from '../../syntax/yaml/parse';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../../syntax/yaml/tree';
import { FetchFailure } from './failure';
import { blockValue, splitJson, splitJsonObject, splitList, splitMapping } from './slices';

export interface IndexEntry {
  readonly version: string;
  /** Parses the rest, which only the chosen version needs. */
  readArchive(): { readonly url: string | undefined; readonly digest: string };
}

/** The versions of a chart, in the order of the index. */
export type ChartIndex = (chart: string) => IndexEntry[];

/**
 * Reads an `index.yaml`; undefined if it is not one. To parse 50 MB of YAML would take a minute, so it is cut up by its
 * indentation or brackets, and only single fields are parsed. It throws `FetchFailure` past a limit, also later.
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
    return items === undefined ? itemsAt(parse(field), chart).map(toEntry) : splitList(items).map(sliceEntry);
  };
}

/** One character for each byte of UTF-8, since a single wide character would double the size of the whole string. */
function toByteString(bytes: Buffer): string {
  const isUtf16 = /^(fffe|feff)/.test(bytes.toString('hex', 0, 2));
  return (isUtf16 ? Buffer.from(decodeText(bytes)) : bytes).toString('latin1').replace(/^\xEF\xBB\xBF/, '');
}

function parse(text = ''): YamlNode | undefined {
  if (text.length > DOWNLOAD_LIMITS.answerBytes) {
    const limit = inMegabytes(DOWNLOAD_LIMITS.answerBytes);
    throw new FetchFailure(`The index is cut off, or has more than the limit of ${limit} in YAML's flow style.`);
  }
  const { root, faults } = parseDocument(Buffer.from(text, 'latin1').toString());
  return faults.length > 0 ? undefined : root;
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
    version: readScalar(version.slice(version.indexOf(':') + 1)),
    readArchive: () => toEntry(parse([fields.get('urls'), fields.get('digest')].join('\n'))).readArchive(),
  };
}

function readJsonIndex(text: string): ChartIndex | undefined {
  const entries = splitJsonObject(text).get('entries');
  if (entries === undefined) return undefined;
  const charts = splitJsonObject(entries);
  return (chart) => splitJson(charts.get(chart) ?? '').map(sliceJsonEntry);
}

function sliceJsonEntry(item: string): IndexEntry {
  const fields = splitJsonObject(item);
  return {
    version: readScalar(fields.get('version')),
    readArchive: () => ({
      url: stringAt(itemsAt(parse(`{"urls":${fields.get('urls') ?? '[]'}}`), 'urls')[0]),
      digest: readScalar(fields.get('digest')),
    }),
  };
}

/** A chart may have thousands of versions, so the usual spellings take no parser. */
function readScalar(text = ''): string {
  return /^\s*(["']?)([\w.+-]+)\1\s*$/.exec(text)?.[2] ?? textAt(parse(text));
}
