import { createHash } from 'node:crypto';
import { basename, dirname, resolve } from 'pathe';
import { isToolSource } from '../base/file-types';
import { UnreadableFile, type Files } from '../base/files';
import type { DeclaringKind } from '../deployment/tools/adapter';
import { ADAPTERS, DECLARING_KINDS, LOOKED_UP_KINDS } from '../deployment/tools/registry';
import { CHART_FILE } from '../helm/chart/layout';
import { outlineFile, type Outline } from '../helm/values/outline';
import { mayHoldResources } from '../kube/manifest';
import { KUSTOMIZATION_NAMES, readKustomization, type Kustomization } from '../kustomize/kustomization';
import type { DocumentCache } from '../syntax/yaml/documents';
import { splitDocuments } from '../syntax/yaml/split';
import { itemsAt, stringAt } from '../syntax/yaml/tree';

/** What one file means for the checking of others. It goes by the text where it can, so it may claim too much. */
export interface FileFacts {
  /** Unset for a wrapper, which often takes the name of the chart that it wraps and cannot stand in for it. */
  readonly chartName?: string;
  readonly dependencies?: readonly { readonly name: string; readonly folder?: string }[];
  readonly kustomization?: Kustomization;
  /** For a kustomization, `digestName` of what it may generate or patch. */
  readonly names?: readonly string[];
  readonly outline?: Outline;
  readonly isManifest?: boolean;
  /** What the GitOps objects in it can deploy. */
  readonly deploys?: DeclaringKind['deploys'];
  /** `digestName` of `Kind/name` for each object that an adapter may look up. */
  readonly objects?: readonly string[];
  /** The adapters' markers that it holds. */
  readonly markers?: readonly string[];
  /** A digest of its CRDs. They are large, so they are parsed only when a custom resource asks for one. */
  readonly crds?: string;
  /** `digestName` of the first word of each `kind` in its CRDs, among which are the kinds that they define. */
  readonly crdKinds?: readonly string[];
  /** Whether it holds objects from a cluster, or what Helm printed. */
  readonly isLive?: boolean;
  readonly isHelmOutput?: boolean;
}

const MARKERS = ADAPTERS.flatMap(({ markers = [] }) => markers);
const CRD = 'CustomResourceDefinition';
const NOTABLE_KINDS = [CRD, ...DECLARING_KINDS.map(({ kind }) => kind), ...LOOKED_UP_KINDS];
const NOTABLE_KIND = new RegExp(`kind["']?\\s*:\\s*["']?(${NOTABLE_KINDS.join('|')})\\b`, 'g');

export function scanFile(documents: DocumentCache, files: Files, file: string): FileFacts {
  try {
    const text = files.text(file) ?? '';
    if (/^(Chart|requirements)\.yaml$/.test(basename(file))) return scanChart(documents, file, text);
    const kustomization = KUSTOMIZATION_NAMES.includes(basename(file)) && readKustomization(documents, files, file);
    if (kustomization) return { kustomization, names: Array.from(listNames(text), digestName) };
    const markers = MARKERS.filter((marker) => text.includes(marker));
    const content = isToolSource(file) ? {} : { ...scanManifest(text), outline: outlineFile(documents, file, text) };
    // A slice keeps its whole file alive in V8; a clone does not.
    return { ...structuredClone(content), markers: markers.length > 0 ? markers : undefined };
  } catch (error) {
    // It is reported when the file itself is checked.
    if (error instanceof UnreadableFile) return {};
    throw error;
  }
}

function scanChart(documents: DocumentCache, file: string, text: string): FileFacts {
  const chart = documents.parseStream(text).find(({ document }) => document.root)?.document.root;
  const name = basename(file) === CHART_FILE ? stringAt(chart, 'name') : undefined;
  const dependencies = itemsAt(chart, 'dependencies').map((dependency) => {
    const path = /^file:\/\/(.*)/.exec(stringAt(dependency, 'repository') ?? '')?.[1];
    return { name: stringAt(dependency, 'name') ?? '', folder: path && resolve(dirname(file), path) };
  });
  const keys = itemsAt(chart, 'dependencies').flatMap(
    (each) => stringAt(each, 'alias') ?? stringAt(each, 'name') ?? [],
  );
  const isWrapper = dependencies.some((dependency) => dependency.name === name);
  return { chartName: isWrapper ? undefined : name, dependencies, outline: { keys } };
}

function scanManifest(text: string): FileFacts {
  if (!mayHoldResources(text)) return {};
  const kindsIn = (part: string): Set<string | undefined> =>
    new Set(Array.from(part.matchAll(NOTABLE_KIND), ([, kind]) => kind));
  const [objects, crds, declaring]: [string[], string[], DeclaringKind[]] = [[], [], []];
  for (const { text: part } of text.search(NOTABLE_KIND) >= 0 ? splitDocuments(text) : []) {
    const kinds = kindsIn(part);
    if (kinds.has(CRD)) crds.push(part);
    // A CRD names the kind that it defines.
    if (kinds.has(CRD) && /^kind: *["']?CustomResourceDefinition/m.test(part)) continue;
    declaring.push(...DECLARING_KINDS.filter(({ group, kind }) => kinds.has(kind) && part.includes(`${group}/`)));
    // A reference names a kind too, further in.
    const own = /^kind: *["']?(\w+)/m.exec(part)?.[1] ?? 'List';
    for (const kind of LOOKED_UP_KINDS.filter((each) => (own.endsWith('List') ? kinds.has(each) : each === own))) {
      for (const name of listNames(part)) objects.push(digestName(`${kind}/${name}`));
    }
  }
  return {
    isManifest: true,
    deploys: (declaring.find(({ deploys }) => deploys === 'anything') ?? declaring[0])?.deploys,
    objects: objects.length > 0 ? objects : undefined,
    crds:
      crds.length > 0
        ? crds.reduce((hash, crd) => hash.update(crd).update('\0'), createHash('sha1')).digest('hex')
        : undefined,
    crdKinds: crds.length > 0 ? [...new Set(crds.flatMap(listKinds))].map(digestName) : undefined,
    isLive: /\b(uid|resourceVersion|managedFields)"?:/.test(text) && /helm/i.test(text),
    isHelmOutput: text.includes('# Source: '),
  };
}

function listKinds(text: string): string[] {
  return Array.from(text.matchAll(/kind"?: *["']?(\w+)/g), ([, kind = '']) => kind);
}

/** Each value of a field called `name`, which takes in the names of the objects. */
export function listNames(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(/\bname["']?\s*:\s*(?:&\S+ +)?["']?([\w.:-]+)/g), ([, name = '']) => name));
}

/** What looks like a name may be a Secret's data, and facts are kept on disk. */
export function digestName(name: string): string {
  return createHash('sha1').update(name).digest('base64').slice(0, 12);
}
