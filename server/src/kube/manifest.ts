import { resourcesIn, type Resource, type TracedDocument } from './resource';
import type { DocumentCache, PlacedDocument } from '../syntax/yaml/documents';
import type { YamlFault } from '../syntax/yaml/faults';
import { Ownership, writtenAt } from '../base/origin';
import type { Problem } from '../base/problem';
import { manifestPart, sourceComment } from './helm-output';
import { findMisplacedTypeField, looksLikeResource } from './meant-as-manifest';

interface Manifest {
  readonly resources: Resource[];
  /** The valid documents that are not Kubernetes objects. */
  readonly others: TracedDocument[];
  readonly problems: Problem[];
}

/** Reads a file of plain YAML or JSON. Its faults are problems only if it is meant for Kubernetes, or `mustParse`. */
export function readManifest(
  documents: DocumentCache,
  file: string,
  text: string,
  { mustParse = false } = {},
): Manifest {
  const { start: offset, end } = manifestPart(text);
  const placed = documents
    .parseStream(text.slice(offset, end))
    .map(({ document, start }) => ({ document, start: start + offset }));
  const isKubernetes = mustParse || placed.some(({ document }) => looksLikeResource(document.text));
  const manifest: Manifest = { resources: [], others: [], problems: [] };
  for (const one of placed) {
    const traced = traceToFile(file, one);
    const [fault] = one.document.faults;
    const problem = fault && describeFault(file, one, fault);
    if (problem && isKubernetes) manifest.problems.push(problem);
    // Read as YAML, the branches of a template would look like repeats.
    if (problem?.kind === 'out-of-reach') continue;
    const resources = resourcesIn(traced);
    for (const resource of resources) manifest.resources.push(resource);
    if (resources.length > 0 || fault || !one.document.root) continue;
    manifest.others.push(traced);
    const lost = findMisplacedTypeField(one.document.root);
    if (lost) {
      const reason = `kubectl finds no \`${lost.name}\` in this document. Check this line's spelling and indentation.`;
      manifest.problems.push({ at: traced.originOf(lost.node), kind: 'broken', reason });
    }
  }
  return manifest;
}

/** A quick test that spares parsing most files. */
export function mayHoldResources(text: string): boolean {
  return /apiVersion/i.test(text) && /kind/i.test(text);
}

export function traceToFile(file: string, { document, start }: PlacedDocument): TracedDocument {
  return {
    document,
    template: sourceComment(document.text),
    originOf: writtenAt(file, start, Ownership.template),
  };
}

const TEMPLATE_MARK = /\{\{.*\}\}|\{%.*%\}|%\{.*\}|<%.*%>|^\s*\$\{?\w+\}?\s*$/;

function describeFault(file: string, { document, start }: PlacedDocument, fault: YamlFault): Problem {
  const at = { file, start: start + fault.start, end: start + fault.start };
  if (fault.isLimit) return { at, kind: 'broken', reason: `This document was not checked: ${fault.message}.` };
  const { text } = document;
  const isAtTemplateMark = ({ start: from, end: to }: YamlFault): boolean => {
    const lineEnd = text.indexOf('\n', to);
    const lines = text.slice(text.lastIndexOf('\n', from) + 1, lineEnd < 0 ? undefined : lineEnd).split('\n');
    return lines.some((line) => TEMPLATE_MARK.test(line.slice(0, 1000)));
  };
  if (document.faults.slice(0, 100).some(isAtTemplateMark)) {
    const reason =
      'This is a template, and it is not in a Helm chart. Render it, and pipe the result to `mergelint check -`.';
    return { at, kind: 'out-of-reach', reason };
  }
  return { at, kind: 'broken', reason: `This document is not valid YAML: ${fault.message}.`, isYamlSyntax: true };
}
