import { containerName } from '../kube/pod';
import { nodesAround, type YamlNode } from '../syntax/yaml/tree';
import { EditedFiles } from '../base/edited-files';
import { mainFileOf } from '../deployment/deployment';
import { firstFew, quoted } from '../base/quote';
import { applyEdits, encloses, touches, type Span } from '../base/span';
import { textOf } from '../deployment/context';
import type { HoverText } from './hover';
import { renderDeployment } from '../deployment/render';
import { listsOf, type Rendering } from '../deployment/rendering';
import type { FileView } from './session/session';

const MOST_NAMED = 6;

/** An entry that has the key of every list which charts commonly pass on. */
const PROBE =
  '[{name: probe, value: probe, containerPort: 1, port: 1, mountPath: /probe, ip: probe, ' +
  'topologyKey: probe, whenUnsatisfiable: DoNotSchedule}]';

/** On a key of a values file, the keyed lists that its entries end up in. */
export async function destinationsAt(
  { file, context, inspections }: FileView,
  offset: number,
): Promise<HoverText | undefined> {
  const readsAsValues = ({ from }: Rendering): boolean =>
    from.kind === 'chart' && (file.endsWith('/values.yaml') || !file.startsWith(`${from.request.chart}/templates/`));
  const inspection =
    inspections.findLast(
      ({ job, renderings }) => mainFileOf(job.deployment) === file && renderings.some(readsAsValues),
    ) ?? inspections.find(({ renderings }) => renderings.some(readsAsValues));
  if (!inspection) return undefined;
  const text = textOf(context, file);
  const placed = context.documents.parseStream(text).findLast(({ start }) => start <= offset);
  const local = offset - (placed?.start ?? 0);
  const parent = placed?.document.root && nodesAround(placed.document.root, local).at(-2);
  const pair = parent?.kind === 'mapping' ? parent.written.find(({ key }) => touches(key, local)) : undefined;
  if (!placed || !pair) return undefined;
  const inFile = ({ start, end }: Span): Span => ({ start: start + placed.start, end: end + placed.start });
  const { value } = pair;
  let span = inFile(value);
  let { renderings } = inspection;
  if (value.kind === 'sequence' && value.items.length === 0) {
    // An empty list leaves no trace in the render, so it is rendered once with an entry.
    const files = new EditedFiles(context.files, [[file, applyEdits(text, [{ ...span, text: PROBE }])]]);
    ({ renderings } = await renderDeployment({ ...context, files }, inspection.job.deployment));
    span = { start: span.start, end: span.start + PROBE.length };
  } else if (!mayHoldEntries(value)) {
    return undefined;
  }
  const places = [...new Set(renderings.flatMap((rendering) => destinations(rendering, file, span)))];
  if (places.length === 0) return undefined;
  const shown = firstFew(places, MOST_NAMED);
  const list = shown.length === 1 ? ` ${shown.join()}.` : `:\n\n${shown.map((place) => `- ${place}`).join('\n')}`;
  return { at: { file, ...inFile(pair.key) }, markdown: `**${quoted(pair.name)}** ends up in${list}` };
}

/** Charts take entries from a list, from a block of text, or from a mapping of scalars. */
function mayHoldEntries(value: YamlNode): boolean {
  if (value.kind === 'scalar') return value.style === 'block';
  return value.kind === 'sequence' || value.pairs.every((inner) => inner.value.kind === 'scalar');
}

/** The outermost lists that take a key from a span of a file. */
function destinations(rendering: Rendering, file: string, span: Span): string[] {
  if (rendering.from.kind !== 'chart') return [];
  return rendering.resources.flatMap((resource) => {
    const fed = listsOf(rendering, resource).filter(({ entries }) =>
      entries.some(({ keyNode }) => {
        const origin = resource.source.originOf(keyNode);
        return origin.file === file && origin.precision !== 'unknown' && encloses(span, origin);
      }),
    );
    return fed
      .filter((list) => !fed.some((outer) => list.path.startsWith(`${outer.path}[`)))
      .map((list) => {
        const container = containerName(list);
        const holder = container === undefined ? '' : ` of container ${quoted(container)}`;
        const key = list.keys.mapKeys.map(quoted).join(' and ') || 'value';
        return `${quoted(list.field.name)}${holder} in ${resource.kind.replace(/\W/g, '')} ${quoted(resource.name)}, matched by ${key}`;
      });
  });
}
