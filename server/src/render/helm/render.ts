import type { TracedDocument } from '../../kube/resource';
import type { DocumentCache } from '../../syntax/yaml/documents';
import type { YamlNode } from '../../syntax/yaml/tree';
import type { Files } from '../../text/files';
import type { Origin } from '../../text/origin';
import type { Problem } from '../../text/problem';

export type ValuesLayer =
  | { kind: 'file'; file: string }
  | { kind: 'set'; argument: string; isString?: boolean; origin?: Origin }
  | { kind: 'node'; root: YamlNode; originOf(node: YamlNode): Origin };

export interface HelmRequest {
  chart: string;
  values: readonly ValuesLayer[];
  release?: string;
  namespace?: string;
  kubeVersion?: string;
  apiVersions?: readonly string[];
  mode: 'strict' | 'lenient';
  findChart?(name: string, near: string): string | undefined;
}

export interface HelmDocument extends TracedDocument {
  templatePath: string;
  originAt(offset: number): Origin;
}

export interface HelmRender {
  documents: readonly HelmDocument[];
  crds: readonly TracedDocument[];
  problems: readonly Problem[];
}

export class HelmCache {
  constructor(readonly documents: DocumentCache) {}
}

export function renderChart(_cache: HelmCache, _files: Files, _request: HelmRequest): HelmRender {
  return { documents: [], crds: [], problems: [] };
}

export function printRender(_render: HelmRender): { text: string; starts: readonly number[] } {
  return { text: '', starts: [] };
}

export function archivedText(_cache: HelmCache, _files: Files, _path: string): string | undefined {
  return undefined;
}
