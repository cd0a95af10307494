import { basename, relative } from 'pathe';
import { LineIndex } from '../../base/lines';
import { PathSet } from '../../base/paths';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import type { SourceSpan } from '../../base/span';
import { runJob, type Inspection } from '../../check/check';
import { describeHazard } from '../../check/wording';
import { placeOf, type Context } from '../../deployment/context';
import { valuesFilesIn, type ChartSource, type Deployment } from '../../deployment/deployment';
import { chartDocumentOf, type Rendering } from '../../deployment/rendering';
import { declaredValues } from '../../deployment/values';
import { isRendered, printManifests, type HelmDocument } from '../../helm/render';
import type { TracedDocument } from '../../kube/resource';
import { nodesAround, type YamlNode } from '../../syntax/yaml/tree';
import type { FileView } from '../session/session';
import { describeRender } from './header';
import type { Preview } from './preview';

export interface RenderPreviewRequest {
  readonly kind: 'render';
  /** A template, a helper, a values file, or a manifest with a GitOps object. */
  readonly file: string;
  /** An id. Unset, the first chart that reads the file. */
  readonly deployment?: string;
  /** Set where all of the deployment is shown, under this name, whatever the file. */
  readonly label?: string;
  /** Unset, those that are picked, or else those that the file is checked with. */
  readonly valuesFiles?: readonly string[];
  readonly set: readonly string[];
}

interface PreviewedDocument extends Pick<HelmDocument, 'document' | 'templatePath'> {
  readonly source: TracedDocument;
}

/** What a template prints; beside any other file, the whole chart. Of several renders, the first that has something. */
export async function renderPreview(view: FileView, request: RenderPreviewRequest, former?: Preview): Promise<Preview> {
  const { context } = view;
  const headerOf = ({ job, renderings, result }: Inspection): string =>
    describeRender(context, job.deployment, renderings, result.problems, request.set);
  let first: Inspection | undefined;
  for (const deployment of listDeployments(view, request)) {
    const inspection = await runJob(context, { task: 'check', deployment, shownIn: [], formers: [] });
    const documents = inspection.renderings
      .flatMap((rendering) => listDocuments(context, rendering))
      .filter((document) => request.label !== undefined || isShownBeside(request.file, document));
    if (documents.length > 0) return print(context, headerOf(inspection), documents, inspection);
    first ??= inspection;
  }
  if (!first) {
    throw new UsageError(
      request.deployment === undefined
        ? 'No chart that is here renders this file. Name one under `stacks` in .mergelint.yaml.'
        : 'This is no longer deployed here.',
    );
  }
  // Half-typed templates rarely render, and an emptied preview would lose the reader's place each time.
  const body = first.result.problems.some(({ kind }) => kind === 'broken') ? former?.body : undefined;
  const note = body ? 'Below is the last render that worked.' : 'Nothing is rendered here with these values.';
  return { text: `${headerOf(first)}# ${note}\n${body ?? ''}`, body };
}

/** A values file's own render comes first. The file need not be open, nor be checked. */
function listDeployments({ repository, context }: FileView, request: RenderPreviewRequest): Deployment[] {
  const { file, deployment: id, set } = request;
  const { nodes } = repository.worklist.graph;
  if (id !== undefined) return nodes.flatMap(({ deployment }) => (deployment.id === id ? deployment : []));
  const scope = new PathSet([file]);
  const charts = nodes
    .filter(({ inputs }) => scope.overlaps(inputs.all))
    .sort((a, b) => Number(a.isLeftOut) - Number(b.isLeftOut))
    .flatMap(({ deployment }) => (deployment.source.kind === 'chart' ? { deployment, source: deployment.source } : []));
  const isOwn = ({ deployment, source }: { deployment: Deployment; source: ChartSource }): boolean =>
    valuesFilesIn(source).includes(file) || (deployment.tool !== 'helm' && deployment.declaredAt.file === file);
  const picked = context.pickedValues?.(charts[0]?.source.chart ?? '');
  const valuesFiles = request.valuesFiles ?? (picked?.includes(file) || !charts.some(isOwn) ? picked : undefined);
  const own = charts.filter((each) =>
    valuesFiles
      ? each.deployment.tool === 'helm' && valuesFilesIn(each.source).join() === valuesFiles.join()
      : isOwn(each),
  );
  return (own.length > 0 ? own : charts).map(({ deployment, source }) => {
    const isOther = own.length === 0 && valuesFiles !== undefined;
    const values = [
      ...(isOther ? declaredValues({ valuesFiles, set: [] }) : source.values),
      ...declaredValues({ valuesFiles: [], set }),
    ];
    const plain = isOther ? { ...deployment, tool: 'helm' as const, transforms: [], problems: [] } : deployment;
    return { ...plain, source: { ...source, alternatives: undefined, values } };
  });
}

/** After any patch. What only an upgrade renders is left out, as by `helm template`. */
function listDocuments({ workingFolder }: Context, { from, resources }: Rendering): PreviewedDocument[] {
  if (from.kind === 'values' || (from.kind === 'chart' && from.request.isUpgrade)) return [];
  const sources =
    from.kind === 'chart' && !from.patched
      ? from.render.documents
      : [...new Set(resources.map(({ source }) => source))];
  return sources.map((source) => {
    const { document } = source;
    const written = document.root ? relative(workingFolder, source.originOf(document.root).file) : '';
    const templatePath = chartDocumentOf(source)?.templatePath ?? written;
    return { source, document, templatePath: printable(templatePath) };
  });
}

function isShownBeside(file: string, { templatePath }: PreviewedDocument): boolean {
  const folder = file.lastIndexOf('/templates/');
  const isTemplate = folder >= 0 && !/^(_|NOTES\.txt$|values[-.]|Chart\.yaml$)/.test(basename(file));
  return !isTemplate || templatePath.endsWith(file.slice(folder));
}

function print(
  context: Context,
  header: string,
  documents: readonly PreviewedDocument[],
  { findings }: Inspection,
): Preview {
  const printed = printManifests(documents);
  const starts = printed.starts.map((start) => header.length + start);
  const text = header + printed.text;
  const lines = new LineIndex(text);
  const startOf = new Map<unknown, number | undefined>(documents.map(({ source }, index) => [source, starts[index]]));
  return {
    text,
    body: printed.text,
    findings: findings.flatMap((finding) => {
      const { evidence, code } = finding;
      const start = startOf.get(evidence?.resource.source);
      if (!evidence || start === undefined) return [];
      const { node, resource, hazard } = evidence;
      const lineOf = (each: YamlNode): number | undefined =>
        nodesAround(resource.root, each.start).includes(each)
          ? lines.positionAt(start + each.start).line + 1
          : undefined;
      const { message } = describeHazard(context, evidence, code, hazard, lineOf);
      const related = [{ at: finding.at, message: 'This entry is written here.' }, ...finding.related];
      return [{ finding: { ...finding, message, related }, at: { start: start + node.start, end: start + node.end } }];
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
