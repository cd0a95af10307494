import type { TracedDocument } from '../kube/resource';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import type { SourceSpan, TextEdit } from '../base/span';

/**
 * An object or a patch that goes into a build. In the copy that kustomize builds, each one sets a top-level field
 * of its own. The output then says which object it came from and which patches reached it, so that selectors, name
 * prefixes and namespaces need no imitation here.
 */
export interface Input {
  readonly role: 'resource' | 'merge-patch' | 'json-patch';
  readonly root: YamlNode;
  readonly source: TracedDocument;
  /** The line of a kustomization that brings it in. */
  readonly listedAt: SourceSpan;
}

const MARK = 'mergelint-input-';
const MARK_LINE = new RegExp(`^${MARK}(\\d+): 0\\r?\\n`, 'gm');

const UNCERTAIN_MARK = 'mergelint-uncertain';

/** A JSON patch to run in the place of a change that is not available. It marks the objects that the change may reach. */
export const UNCERTAIN_PATCH = JSON.stringify([{ op: 'add', path: `/${UNCERTAIN_MARK}`, value: 0 }]);

const CHART_ANNOTATION = 'internal.config.kubernetes.io/helm-generated';
const CHART_LINE = `    ${CHART_ANNOTATION}: "true"\\r?\\n`;
/** kustomize before 5.8 does not know the annotation, and prints it. */
const CHART_LINES = new RegExp(`^  annotations:\\r?\\n${CHART_LINE}(?!    )|^${CHART_LINE}`, 'm');

/** A transformer that marks objects as kustomize marks Helm's, on which it then sets no namespace. */
export const CHART_MARKER = JSON.stringify({
  apiVersion: 'builtin',
  kind: 'AnnotationsTransformer',
  metadata: { name: 'chart' },
  annotations: { [CHART_ANNOTATION]: 'true' },
  fieldSpecs: [{ path: 'metadata/annotations', create: true }],
});

/** Whether `UNCERTAIN_PATCH` reached this document of the output. */
export function isUncertain(output: string): boolean {
  return new RegExp(`^${UNCERTAIN_MARK}: 0`, 'm').test(output);
}

/** Adds the objects or patches of some documents to `inputs`, and gives the edits that mark them. */
export function markInputs(
  inputs: Input[],
  placed: readonly { readonly source: TracedDocument; readonly start: number }[],
  listing: { readonly as: 'resource' | 'patch'; readonly at: SourceSpan },
): TextEdit[] {
  const edits: TextEdit[] = [];
  for (const { source, start } of placed) {
    for (const root of objectsIn(source.document.root)) {
      const patchRole = root.kind === 'sequence' ? 'json-patch' : 'merge-patch';
      const role = listing.as === 'resource' ? 'resource' : patchRole;
      const edit =
        source.document.faults.length === 0 && markInsertion(source.document.text, root, MARK + inputs.length);
      if (edit) edits.push({ start: start + edit.offset, end: start + edit.offset, text: edit.text });
      inputs.push({ role, root, source, listedAt: listing.at });
    }
  }
  return edits;
}

/** One document of the output without its marks, and the inputs that they name, in the order of application. */
export function unmark(inputs: readonly Input[], output: string): { text: string; inputs: Input[] } {
  const marked = [...output.matchAll(MARK_LINE)]
    .map((mark) => Number(mark[1]))
    .sort((a, b) => a - b)
    .flatMap((index) => inputs[index] ?? []);
  const unmarked = output.replace(MARK_LINE, '');
  const isResource = ({ role }: Input): boolean => role === 'resource';
  return {
    text: output.includes(CHART_ANNOTATION) ? unmarked.replace(CHART_LINES, '') : unmarked,
    inputs: [...marked.filter(isResource), ...marked.filter((input) => !isResource(input))],
  };
}

function objectsIn(root: YamlNode | undefined): YamlNode[] {
  if (!root || root.kind === 'scalar' || root.aliasOf) return [];
  const isList = stringAt(root, 'kind')?.endsWith('List') && fieldOf(root, 'items');
  return isList ? itemsAt(root, 'items').flatMap(objectsIn) : [root];
}

/** Written as JSON, which is right in a JSON file and in either style of YAML. An empty root stays empty. */
function markInsertion(text: string, root: YamlNode, name: string): { offset: number; text: string } | undefined {
  if (root.kind === 'scalar' || (root.kind === 'mapping' ? root.pairs : root.items).length === 0) return undefined;
  const mark = root.kind === 'mapping' ? `"${name}": 0` : `{"op": "add", "path": "/${name}", "value": 0}`;
  if (root.isFlow) return { offset: root.start + 1, text: `${mark}, ` };
  const offset = root.kind === 'mapping' ? root.start : root.dashes[0]!;
  const indent = ' '.repeat(offset - text.lastIndexOf('\n', offset) - 1);
  return { offset, text: `${root.kind === 'mapping' ? '' : '- '}${mark}\n${indent}` };
}
