import { isDeepStrictEqual } from 'node:util';
import { dirname, join } from 'pathe';
import type { Files } from '../base/files';
import { addTo } from '../base/group';
import { nearestFirst, nearestTo, PathSet } from '../base/paths';
import { textOf, type Context, type RepositoryIndex } from '../deployment/context';
import { crdAmong } from '../deployment/crds';
import { CHART_FILE } from '../helm/chart/layout';
import type { Outline } from '../helm/values/outline';
import { traceToFile } from '../kube/manifest';
import { mayDefine, resourcesIn, type Resource } from '../kube/resource';
import { KUSTOMIZATION_NAMES, type Kustomization } from '../kustomize/kustomization';
import type { DocumentCache } from '../syntax/yaml/documents';
import { digestName, scanFile, type FileFacts } from './scan';

/** A lookup depends on files that it did not find too, so it is recorded among the reads under one of these. */
const Key = {
  files: 'index: files',
  charts: 'index: charts',
  kustomizations: 'index: kustomizations',
  crds: 'index: CRDs',
  markers: 'index: markers',
  declarers: 'index: declarers',
  outline: (file: string): string => `index: outline of ${file}`,
  object: (digest: string): string => `index: object ${digest}`,
};

/** The facts that the lookups under each key go by. */
const FACTS_BY_KEY: Readonly<Record<string, readonly (keyof FileFacts)[]>> = {
  [Key.charts]: ['chartName', 'dependencies'],
  [Key.kustomizations]: ['kustomization'],
  [Key.crds]: ['crds'],
  [Key.declarers]: ['deploys'],
  [Key.markers]: ['markers'],
};

interface Indexes {
  readonly files: readonly string[];
  readonly charts: ReadonlyMap<string, readonly string[]>;
  readonly objects: ReadonlyMap<string, readonly string[]>;
  readonly crdFiles: ReadonlyMap<string, readonly string[]>;
  readonly declaring: Record<NonNullable<FileFacts['deploys']>, PathSet>;
}

/** The files of a repository, and what each means for the others. */
export class Inventory implements RepositoryIndex {
  /** Counts the changes to its facts. */
  version = 0;
  private built: Indexes | undefined;
  private readonly crds = new Map<string, Resource | undefined>();

  constructor(
    private readonly documents: DocumentCache,
    private readonly facts = new Map<string, FileFacts>(),
  ) {}

  copy(): Inventory {
    return new Inventory(this.documents, new Map(this.facts));
  }

  get files(): readonly string[] {
    return this.indexes.files;
  }

  factsOf(file: string): FileFacts | undefined {
    return this.facts.get(file);
  }

  scan(files: Files, file: string): FileFacts | undefined {
    return files.kind(file) === 'file' ? scanFile(this.documents, files, file) : undefined;
  }

  /** Undefined removes the file. Gives the keys of the lookups that may now have another answer. */
  update(file: string, facts: FileFacts | undefined): string[] {
    const old = this.facts.get(file);
    if (isDeepStrictEqual(old, facts)) return [];
    if (facts) this.facts.set(file, facts);
    else this.facts.delete(file);
    // Typing a key changes an outline, which nothing but its own lookup depends on.
    if (old && facts && isDeepStrictEqual({ ...old, outline: facts.outline }, facts)) return [Key.outline(file)];
    this.built = undefined;
    this.version++;
    const differs = (name: keyof FileFacts): boolean => !isDeepStrictEqual(old?.[name], facts?.[name]);
    if (differs('crds')) this.crds.clear();
    return [
      ...(old && facts ? [] : [Key.files]),
      ...Object.entries(FACTS_BY_KEY).flatMap(([key, names]) => (names.some(differs) ? key : [])),
      ...(old && facts && differs('outline') ? [Key.outline(file)] : []),
      ...(differs('names') ? [...(old?.names ?? []), ...(facts?.names ?? [])].map(Key.object) : []),
      ...(differs('objects') ? [...(old?.objects ?? []), ...(facts?.objects ?? [])].map(Key.object) : []),
    ];
  }

  /** All that the lookups under a key go by. Undefined for any other key. */
  answerTo(key: string): unknown[] | undefined {
    if (key === Key.files) return [this.files];
    if (key.startsWith(Key.outline(''))) return [this.facts.get(key.slice(Key.outline('').length))?.outline];
    if (key.startsWith(Key.object(''))) return [this.indexes.objects.get(key.slice(Key.object('').length))];
    return FACTS_BY_KEY[key]?.map((name) =>
      this.files.flatMap((file) => {
        const fact = this.facts.get(file)?.[name];
        return fact === undefined ? [] : [file, fact];
      }),
    );
  }

  /** What the GitOps objects in some files and folders can deploy. */
  findDeclaring(paths: readonly string[]): FileFacts['deploys'] {
    const { anything, charts } = this.indexes.declaring;
    if (anything.overlaps(paths)) return 'anything';
    return charts.overlaps(paths) ? 'charts' : undefined;
  }

  listFiles({ reads }: Context): readonly string[] {
    reads?.contents.add(Key.files);
    return this.files;
  }

  findChart({ reads }: Context, name: string, near: string): string | undefined {
    reads?.contents.add(Key.charts);
    const others = (this.indexes.charts.get(name) ?? []).filter((chart) => chart !== near);
    return nearestTo(near, others, (chart) => chart);
  }

  dependenciesOf(context: Context, chart: string): NonNullable<FileFacts['dependencies']> {
    context.reads?.contents.add(Key.charts);
    return [CHART_FILE, 'requirements.yaml'].flatMap(
      (name) => this.lookUp(context, join(chart, name))?.dependencies ?? [],
    );
  }

  kustomizationOf(context: Context, file: string): Kustomization | undefined {
    if (!KUSTOMIZATION_NAMES.some((name) => file.endsWith(`/${name}`))) return undefined;
    context.reads?.contents.add(Key.kustomizations);
    return this.lookUp(context, file)?.kustomization;
  }

  hasMarker(context: Context, file: string, marker: string): boolean {
    context.reads?.contents.add(Key.markers);
    return this.lookUp(context, file)?.markers?.includes(marker) === true;
  }

  outlineOf(context: Context, file: string): Outline | undefined {
    context.reads?.contents.add(Key.outline(file)).add(Key.files);
    return this.lookUp(context, file)?.outline;
  }

  findFilesNaming({ reads }: Context, name: string): readonly string[] {
    const digest = digestName(name);
    reads?.contents.add(Key.object(digest));
    return this.indexes.objects.get(digest) ?? [];
  }

  mayDeclareAnything(context: Context, files: readonly string[]): boolean {
    context.reads?.contents.add(Key.declarers);
    return files.some((file) => this.lookUp(context, file)?.deploys === 'anything');
  }

  findCrd(context: Context, group: string, kind: string, near: string): Resource | undefined {
    context.reads?.contents.add(Key.crds);
    // The key stands for these files, so that an edit beside a CRD makes nothing else stale.
    const unrecorded = { ...context, files: context.unrecordedFiles ?? context.files };
    const files = this.indexes.crdFiles.get(digestName(kind.replace(/\W.*/s, ''))) ?? [];
    for (const file of nearestFirst(near, files, (each) => each)) {
      const key = `${kind}.${group} ${file}`;
      if (!this.crds.has(key)) {
        this.crds.set(key, crdAmong(this.readObjects(unrecorded, [file], mayDefine(group, kind)), group, kind));
      }
      if (this.crds.get(key)) return this.crds.get(key);
    }
    return undefined;
  }

  findObjects(context: Context, kind: string, name: string): Resource[] {
    const files = this.findFilesNaming(context, `${kind}/${name}`);
    return this.readObjects(context, files, (text) => text.includes(name)).filter(
      (resource) => resource.kind === kind && resource.name === name && resource.source.document.faults.length === 0,
    );
  }

  /** A path that leads out of what was walked is read on the spot. */
  private lookUp({ files }: Context, file: string): FileFacts | undefined {
    return this.facts.get(file) ?? this.scan(files, file);
  }

  /** Parses only the documents whose text passes `mentions`. */
  private readObjects(context: Context, files: readonly string[], mentions: (text: string) => boolean): Resource[] {
    return files.flatMap((file) =>
      this.documents
        .parseWhere(textOf(context, file), mentions)
        .flatMap((placed) => resourcesIn(traceToFile(file, placed))),
    );
  }

  private get indexes(): Indexes {
    if (this.built) return this.built;
    const files = [...this.facts.keys()].sort();
    const [charts, objects] = [new Map<string, string[]>(), new Map<string, string[]>()];
    const crdFiles = new Map<string, string[]>();
    for (const file of files) {
      const facts = this.facts.get(file);
      for (const kind of facts?.crdKinds ?? []) addTo(crdFiles, kind, file);
      if (facts?.chartName !== undefined) addTo(charts, facts.chartName, dirname(file));
      for (const object of new Set(facts?.objects ?? facts?.names)) addTo(objects, object, file);
    }
    const deploying = (what: FileFacts['deploys']): PathSet =>
      new PathSet(files.filter((file) => this.facts.get(file)?.deploys === what));
    return (this.built = {
      files,
      charts,
      objects,
      crdFiles,
      declaring: { anything: deploying('anything'), charts: deploying('charts') },
    });
  }
}
