import { containerName } from '../../kube/pod';
import { type YamlNode } from '../../syntax/yaml/tree';
import { EditedFiles } from '../../base/edited-files';
import { sourceNodeAt } from '../../edit/source-tree';
import { quoted } from '../../base/quote';
import { applyEdits, encloses, type Span } from '../../base/span';
import { textOf } from '../../deployment/context';
import { renderDeployment } from '../../deployment/render';
import { listsOf, type Rendering } from '../../deployment/rendering';
import type { FileView } from '../session/session';
import type { DeployedValue } from './layers';

/** An entry that has the key of every list which charts commonly pass on. */
const PROBE =
  '[{name: probe, value: probe, containerPort: 1, port: 1, mountPath: /probe, ip: probe, ' +
  'topologyKey: probe, whenUnsatisfiable: DoNotSchedule}]';

/** The keyed lists that the entries of a value end up in. Code is between backticks. */
export async function listDestinations(
  { file, context, inspections }: FileView,
  { deployment, own }: DeployedValue,
): Promise<string[]> {
  const text = textOf(context, file);
  const written = sourceNodeAt(context.documents, text, own.origin, 'scalar');
  const [parent, key] = written?.around.slice(-2) ?? [];
  const value = parent?.kind === 'mapping' ? parent.written.find((pair) => pair.key === key)?.value : undefined;
  if (!written || !value || !mayHoldEntries(value)) return [];
  let span = { start: value.start + written.placed.start, end: value.end + written.placed.start };
  let renderings = inspections.find(({ job }) => job.deployment === deployment)?.renderings ?? [];
  if (value.kind === 'sequence' && value.items.length === 0) {
    // An empty list leaves no trace in the render, so it is rendered once with an entry.
    const files = new EditedFiles(context.files, [[file, applyEdits(text, [{ ...span, text: PROBE }])]]);
    ({ renderings } = await renderDeployment({ ...context, files }, deployment));
    span = { start: span.start, end: span.start + PROBE.length };
  }
  return [...new Set(renderings.flatMap((rendering) => destinations(rendering, file, span)))];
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
