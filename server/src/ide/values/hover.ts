import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/group';
import { messageAsMarkdown } from '../../base/markdown';
import { counted, firstFew, listed, printable, quoted } from '../../base/quote';
import { textOf, type Context } from '../../deployment/context';
import { labelDeployment } from '../../deployment/deployment';
import { toPlainData } from '../../helm/go/data';
import { Dict, List } from '../../helm/go/value';
import { entryAt, originOfValue, spellPath } from '../../helm/values/paths';
import { isMap, type Data } from '../../kube/data';
import type { HoverText } from '../hover';
import type { FileView } from '../session/session';
import { listDestinations } from './destinations';
import { defaultOf, findValuesAt, isInForce, nameLayer, type DeployedValue, type LayerEntry } from './layers';
import { listReachedFields } from './reach';

const MOST_NAMED = 4;
const MOST_RENDERED = 3;
const LONGEST_COMMENT = 200;
const NAMING_FIELDS = ['name', 'key', 'host', 'mountPath', 'containerPort', 'port'];

/** On a key or a scalar of values: what it does to the deployments that read it, and then what the chart says of it. */
export async function describeValueAt(view: FileView, offset: number): Promise<HoverText | undefined> {
  const { context, file } = view;
  const all = findValuesAt(view, offset);
  const inForce = all.filter(isInForce).reverse();
  const value = inForce[0] ?? all[0];
  if (!value) return undefined;
  const destinations = await listDestinations(view, value);
  let reached = destinations;
  for (const each of inForce.slice(0, MOST_RENDERED))
    if (reached.length === 0) reached = listReachedFields(context, each);
  const shown = firstFew(reached, MOST_NAMED).map(messageAsMarkdown);
  const places = shown.length > 1 ? `:\n\n${shown.map((place) => `- ${place}`).join('\n')}` : ` ${shown.join()}.`;
  const title = `**${quoted(spellPath(value.path))}**${shown.length > 0 ? ` ${destinations.length > 0 ? 'ends up in' : 'reaches'}${places}` : ''}`;
  const paragraphs = [[describeDropped(value), describeWinners(all)], [describeDefault(context, value)]];
  const rest = paragraphs.map((sentences) => messageAsMarkdown(sentences.filter(Boolean).join(' ')));
  const { start, end } = value.own.origin;
  return {
    at: { file, start: Math.min(start, offset), end: Math.max(end, offset) },
    markdown: [title, ...rest].filter(Boolean).join('\n\n'),
  };
}

/** Helm merges mappings, but a list replaces the one below it whole. */
function describeDropped({ layers, own }: DeployedValue): string {
  const below = layers[layers.indexOf(own) - 1];
  if (!(below?.value instanceof List && own.value instanceof List)) return '';
  const [theirs = [], ours = []] = [below.value, own.value].map(({ items }) => items.map((item) => toPlainData(item)));
  const dropped = theirs.filter(
    (item) => !ours.some((other) => isDeepStrictEqual(nameItem(other) ?? other, nameItem(item) ?? item)),
  );
  if (dropped.length === 0) return '';
  const names = dropped.flatMap((item) => nameItem(item) ?? []).map(quoted);
  const unnamed = names.length < dropped.length ? [counted(dropped.length - names.length, 'entry', 'entries')] : [];
  return `This list replaces that of ${nameLayer(below.origin)}, and drops ${listed(firstFew([...names, ...unnamed], 2 * MOST_NAMED))}.`;
}

function nameItem(item: Data): string | undefined {
  const name = isMap(item) ? NAMING_FIELDS.map((field) => item[field]).find((each) => each !== undefined) : item;
  return name === undefined || typeof name === 'object' ? undefined : String(name);
}

function describeWinners(all: readonly DeployedValue[]): string {
  const describe = (value: DeployedValue): string => {
    const { layers, own, prepared, path } = value;
    const final = entryAt(prepared.values, path);
    const isLastNull = own.value === null && layers.at(-1) === own;
    if (!final)
      return isLastNull ? `this ${own.isDefault ? 'leaves it unset' : 'removes it'}` : 'a layer above removes it';
    const name = (layer: LayerEntry): string => (layer === own ? 'this' : nameLayer(layer.origin));
    const merged = layers.slice(layers.findLastIndex((layer) => !(layer.value instanceof Dict)) + 1);
    const filled = merged.filter((layer) => layer === own || (layer.value as Dict).entries.size > 0);
    if (filled.length > 1) return `${listed(filled.map(name))} are merged`;
    return `${isInForce(value) ? 'this' : nameLayer(originOfValue(final.key))} wins`;
  };
  const clauses = [...groupBy(all, describe)].map(([outcome, group]) => {
    const names = [...new Set(group.map(({ deployment }) => quoted(labelDeployment(deployment))))];
    return `${outcome} in ${listed(firstFew(names, MOST_NAMED))}`;
  });
  return `${clauses
    .slice(0, MOST_NAMED)
    .join('; ')
    .replace(/^[at]/, (first) => first.toUpperCase())}${clauses.length > MOST_NAMED ? '; and more' : ''}.`;
}

function describeDefault(context: Context, value: DeployedValue): string {
  const fallback = defaultOf(value);
  if (!fallback?.origin)
    return value.own.isDefault || value.path.includes('global') ? '' : 'The chart has no default for it.';
  const { file, start } = fallback.origin;
  const comment = readComment(textOf(context, file), start);
  const cut = comment.length > LONGEST_COMMENT ? `${comment.slice(0, LONGEST_COMMENT)}…` : comment;
  return `Default: ${quoted(JSON.stringify(toPlainData(fallback.value)))}. ${printable(cut).replaceAll('`', "'")}`.trim();
}

/** The comment right above a key, or else after it, less the marks of helm-docs and of Bitnami's generator. */
function readComment(text: string, offset: number): string {
  const lines = text
    .slice(Math.max(0, offset - 4000), offset)
    .split(/\r?\n/)
    .slice(0, -1);
  const above = lines
    .slice(lines.findLastIndex((line) => !/^\s*#/.test(line)) + 1)
    .map((line) => line.replace(/^\s*#+ ?/, '').trim());
  const own = above.slice(
    Math.max(
      0,
      above.findLastIndex((line) => /^(--|@param) /.test(line)),
    ),
  );
  const words = own
    .filter((line) => !/^@(?!param)/.test(line))
    .join(' ')
    .replace(/^(--|@param \S+) (\[.*?\] )?/, '');
  return words.trim() || (/^[^\r\n"']*? # *([^\r\n]*)/.exec(text.slice(offset, offset + 1000))?.[1] ?? '');
}
