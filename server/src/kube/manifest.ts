import { resourcesIn, type Resource, type TracedDocument } from './resource';
import type { DocumentCache, PlacedDocument } from '../syntax/yaml/documents';
import type { YamlFault } from '../syntax/yaml/faults';
import { Ownership, writtenAt } from '../base/origin';
import type { Problem } from '../base/problem';
import { manifestPart, sourceComment } from './helm-output';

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
  const isKubernetes = mustParse || placed.some(looksLikeResource);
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
    if (resources.length === 0 && !fault && one.document.root) manifest.others.push(traced);
  }
  return manifest;
}

/** A quick test that spares parsing most files. */
export function mayHoldResources(text: string): boolean {
  return text.includes('apiVersion') && text.includes('kind');
}

export function traceToFile(file: string, { document, start }: PlacedDocument): TracedDocument {
  return {
    document,
    template: sourceComment(document.text),
    originOf: writtenAt(file, start, Ownership.template),
  };
}

/** Goes by the text, since a broken document may have no usable tree. */
function looksLikeResource({ document: { text } }: PlacedDocument): boolean {
  const content = text.replace(/^(\s*#.*[\r\n]|\s*\{[{%].*[\r\n])*/, '');
  if (/^\s*(---\s*)?\{/.test(content)) return /\bapiVersion"?\s*:/.test(content) && /\bkind"?\s*:/.test(content);
  const indent = /^[ \t]*(?=\S)/m.exec(content)?.[0] ?? '';
  return ['apiVersion', 'kind'].every((key) =>
    new RegExp(`^\uFEFF?${indent}["']?${key}["']?[ \\t]*:`, 'm').test(content),
  );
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
      'This is a template, and it is in no Helm chart. Render it, and pipe the result to `mergelint check -`.';
    return { at, kind: 'out-of-reach', reason };
  }
  return { at, kind: 'broken', reason: `This document is not valid YAML: ${fault.message}.`, isYamlSyntax: true };
}
