import { gzipSync } from 'node:zlib';
import { resolve } from 'pathe';
import { Header } from 'tar';
import { HelmCache, renderChart, type HelmRequest } from '../../server/src/helm/render';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { toData } from '../../server/src/syntax/yaml/tree';
import type { SourceSpan } from '../../server/src/base/span';
import { memoryFiles } from '../support/memory-files';

export const newCache = () => new HelmCache(new DocumentCache());
export const chartYaml = (name: string, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

/** Renders `/chart`, leniently unless told otherwise. Relative paths are in it, and `/user.yaml` is a values file. */
export function render(
  contents: Record<string, string | Uint8Array>,
  request: Partial<HelmRequest> = {},
  cache = newCache(),
) {
  const entries = Object.entries({ 'Chart.yaml': chartYaml('app'), ...contents });
  const files = memoryFiles(Object.fromEntries(entries.map(([path, content]) => [resolve('/chart', path), content])));
  const values = '/user.yaml' in contents ? [{ kind: 'file', file: '/user.yaml' } as const] : [];
  const result = renderChart(cache, files, { chart: '/chart', values, mode: 'lenient', ...request });
  /** `values.yaml:2 text` */
  const show = ({ file, start, end }: SourceSpan) => {
    const text = files.text(file) ?? '';
    return `${file.replace('/chart/', '')}:${text.slice(0, start).split('\n').length} ${text.slice(start, end)}`.trim();
  };
  return {
    result,
    files,
    show,
    objects: result.documents.flatMap(({ document }) => (document.root ? [toData(document.root)] : [])),
    problems: result.problems.map(({ kind, at }) => `${kind} ${show(at)}`),
    reasons: result.problems.map(({ reason }) => reason).join('\n'),
  };
}

export function archive(contents: Record<string, string | Uint8Array>) {
  const blocks = Object.entries(contents).flatMap(([path, content]) => {
    const [bytes, header] = [Buffer.from(content), Buffer.alloc(512)];
    new Header({ path, size: bytes.length, type: 'File', mode: 0o644 }).encode(header);
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}
