import { basename, relative } from 'pathe';
import { isRendered, printManifests, type HelmDocument } from '../../helm/render';
import type { TracedDocument } from '../../kube/resource';
import { nodesAround } from '../../syntax/yaml/tree';
import { PathSet } from '../../base/paths';
import { UsageError } from '../../base/problem';
import { printable, shellWord } from '../../base/quote';
import type { SourceSpan } from '../../base/span';
import { valuesFilesIn, type Deployment } from '../../deployment/deployment';
import { declaredValues } from '../../deployment/values';
import type { FileView } from '../session/session';
import { runJob } from '../../check/check';
import { placeOf, type Context } from '../../deployment/context';
import type { TracedFinding } from '../../check/finding';
import { chartDocumentOf, type Rendering, type RenderedFrom } from '../../deployment/rendering';
import type { Preview } from './preview';

export interface RenderPreviewRequest {
  readonly kind: 'render';
  /** A template, a helper, a values file, or a manifest with a GitOps object. */
  readonly file: string;
  /** Unset, those that the file is checked with. */
  readonly valuesFiles?: readonly string[];
  readonly set: readonly string[];
}

interface PreviewedRender {
  readonly rendering: Rendering;
  readonly chart: Extract<RenderedFrom, { kind: 'chart' }>;
  readonly documents: readonly PreviewedDocument[];
  readonly findings: readonly TracedFinding[];
}

interface PreviewedDocument extends Pick<HelmDocument, 'document' | 'templatePath'> {
  readonly source: TracedDocument;
}

/** What a template prints; beside any other file, the whole chart. Of several renders, the first that has something. */
export async function renderPreview(view: FileView, request: RenderPreviewRequest, former?: Preview): Promise<Preview> {
  const { context } = view;
  let first: PreviewedRender | undefined;
  for (const deployment of listDeployments(view, request)) {
    const { renderings, findings } = await runJob(context, { task: 'check', deployment, shownIn: [], formers: [] });
    for (const rendering of renderings) {
      const { from: chart } = rendering;
      if (chart.kind !== 'chart') continue;
      const documents = listDocuments(rendering, chart).filter((document) => isShownBeside(request.file, document));
      const render = { rendering, chart, documents, findings };
      if (documents.length > 0) return print(context, render);
      first ??= render;
    }
  }
  if (!first)
    throw new UsageError('No chart that is here renders this file. Name one under `stacks` in .mergelint.yaml.');
  // Half-typed templates rarely render, and an emptied preview would lose the reader's place each time.
  const body = first.rendering.problems.some(({ kind }) => kind === 'broken') ? former?.body : undefined;
  const note = body ? 'Below is the last render that worked.' : 'Nothing is rendered here with these values.';
  return { text: `${headerOf(context, first)}# ${note}\n${body ?? ''}`, body };
}

/** A values file's own render comes first. The file need not be open, nor be checked. */
function listDeployments({ repository }: FileView, { file, valuesFiles, set }: RenderPreviewRequest): Deployment[] {
  const scope = new PathSet([file]);
  const charts = repository.worklist.graph.nodes
    .filter(({ inputs }) => scope.overlaps(inputs.all))
    .sort((a, b) => Number(a.isLeftOut) - Number(b.isLeftOut))
    .flatMap(({ deployment }) => (deployment.source.kind === 'chart' ? { deployment, source: deployment.source } : []));
  const own = charts.filter(({ source }) =>
    valuesFiles ? valuesFilesIn(source).join() === valuesFiles.join() : valuesFilesIn(source).includes(file),
  );
  return (own.length > 0 ? own : charts).map(({ deployment, source }) => {
    const values = own.length === 0 && valuesFiles ? declaredValues({ valuesFiles, set: [] }) : source.values;
    return {
      ...deployment,
      source: { ...source, alternatives: undefined, values: [...values, ...declaredValues({ valuesFiles: [], set })] },
    };
  });
}

/** After any post-renderer. */
function listDocuments({ resources }: Rendering, chart: PreviewedRender['chart']): PreviewedDocument[] {
  const sources = chart.patched ? [...new Set(resources.map(({ source }) => source))] : chart.render.documents;
  return sources.map((source) => {
    const templatePath = chartDocumentOf(source)?.templatePath ?? 'kustomize';
    return { source, document: source.document, templatePath };
  });
}

function isShownBeside(file: string, { templatePath }: PreviewedDocument): boolean {
  const folder = file.lastIndexOf('/templates/');
  const isTemplate = folder >= 0 && !/^(_|NOTES\.txt$|values[-.]|Chart\.yaml$)/.test(basename(file));
  return !isTemplate || templatePath.endsWith(file.slice(folder));
}

function headerOf(context: Context, { rendering, chart }: PreviewedRender): string {
  const local = (path: string): string => relative(context.workingFolder, path) || '.';
  const words = [
    local(chart.request.chart),
    ...chart.when.valuesFiles.flatMap((file) => ['-f', local(file)]),
    ...chart.when.set.flatMap((argument) => ['--set', argument]),
  ];
  const notes = [
    `helm template ${words.map(shellWord).join(' ')}`,
    ...(chart.patched ? ['With the patches of the release applied.'] : []),
    ...rendering.problems.map(
      ({ at, reason }) => `${local(at.file)}:${placeOf(context, at).range.start.line + 1}: ${reason}`,
    ),
  ];
  return notes.map((note) => `# ${printable(note)}\n`).join('');
}

function print(context: Context, render: PreviewedRender): Preview {
  const { documents, findings } = render;
  const header = headerOf(context, render);
  const printed = printManifests(documents);
  const starts = printed.starts.map((start) => header.length + start);
  const text = header + printed.text;
  const startOf = new Map<unknown, number | undefined>(documents.map(({ source }, index) => [source, starts[index]]));
  return {
    text,
    body: printed.text,
    findings: findings.flatMap((finding) => {
      const start = startOf.get(finding.evidence?.resource.source);
      if (!finding.evidence || start === undefined) return [];
      const { node } = finding.evidence;
      const related = [{ at: finding.at, message: 'This entry is written here.' }, ...finding.related];
      return [{ finding: { ...finding, related }, at: { start: start + node.start, end: start + node.end } }];
    }),
    originsAt(offset) {
      // In the indentation, the line's own text is meant: the blanks may come from an `nindent`.
      const inText = offset + (/^[ \t]*(- +)?/.exec(text.slice(offset, offset + 200))?.[0].length ?? 0);
      const index = starts.findLastIndex((start) => start <= inText);
      const document = documents[index]?.source;
      return document ? [placeOf(context, originIn(document, inText - (starts[index] ?? 0)))] : [];
    },
  };
}

/** A whole scalar can be traced into the values; other text only to the template that printed it. */
function originIn(rendered: TracedDocument, offset: number): SourceSpan {
  const node = rendered.document.root && nodesAround(rendered.document.root, offset).at(-1);
  if (!isRendered(rendered)) return rendered.originOf(node ?? rendered.document.root!);
  const origin = node?.kind === 'scalar' ? rendered.originOf(node) : undefined;
  return origin?.precision === 'exact' && node?.kind === 'scalar' && node.style !== 'block'
    ? origin
    : rendered.originAt(offset);
}
