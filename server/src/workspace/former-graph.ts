import { dirname } from 'pathe';
import { isWalkedType } from '../base/file-types';
import { readableText, resolvesInside, UnreadableFile, type Files } from '../base/files';
import { addTo, groupBy } from '../base/group';
import { isInside, type PathSet } from '../base/paths';
import { FileChanges, type Reads } from '../base/reads';
import { findFormerPath, type Baseline, type FormerDeployment } from '../check/baseline';
import { describeFailure, findNewFailure } from '../check/history';
import { textOf, type Context } from '../deployment/context';
import { valuesFilesIn, type Declaration } from '../deployment/deployment';
import { restoreValues } from '../deployment/omitted-values';
import { isChartArchive } from '../helm/chart/layout';
import type { RemoteUse } from '../remote/source';
import { Graph } from './graph';
import type { Inventory } from './inventory';
import { listNames } from './scan';
import { selectNodes } from './selection';
import type { TreeNode } from './tree';

/** How the old and the new nodes pair off. It holds for one version of each tree. */
interface Pairing {
  readonly old: readonly TreeNode[];
  readonly now: readonly TreeNode[];
  readonly byId: ReadonlyMap<string, TreeNode>;
  /** The charts and overlays that are no longer declared as they were. */
  readonly gone: readonly TreeNode[];
  readonly goneByName: ReadonlyMap<string, readonly TreeNode[]>;
}

/** The same graph on the view of a git revision. */
export class FormerGraph {
  readonly graph: Graph;
  readonly context: Context;
  readonly changes: FileChanges;
  private readonly inventory: Inventory;
  private pairing: Pairing | undefined;
  private filesByName: Map<string, string[]> | undefined;
  private readonly holders = new WeakMap<readonly TreeNode[], Map<string, Declaration>>();

  /** `unsaved` gives the files that may differ from the disk. */
  constructor(
    readonly baseline: Baseline,
    private readonly present: Graph,
    private readonly contextNow: () => Context,
    private readonly unsaved: () => readonly string[],
  ) {
    const { files, former } = baseline;
    const inventory = (this.inventory = present.inventory.copy());
    const changed = [...new Set([...former.keys(), ...unsaved()])];
    const isScanned = (file: string): boolean => inventory.factsOf(file) !== undefined || isWalkedType(file);
    const keys = changed.filter(isScanned).flatMap((file) => inventory.update(file, inventory.scan(files, file)));
    const isInBoth = (file: string): boolean => files.kind(file) === contextNow().files.kind(file);
    const paths = [...former.keys()];
    this.changes = new FileChanges(
      files,
      [...paths.filter(isInBoth), ...keys],
      paths.filter((file) => !isInBoth(file)),
    );
    this.context = { ...contextNow(), files, inventory };
    const version = present.inventory.version;
    const differs = (reads: Reads): boolean => present.inventory.version !== version || this.differs(reads);
    this.graph = new Graph(() => this.context, inventory, { graph: present, differs });
  }

  /** Changes whenever `describe` would give another declaration. Empty where it is declared as it was. */
  keyOf(node: TreeNode): string {
    const old = this.findCounterpart(node);
    return old?.key === node.key ? '' : (old?.key ?? `none ${this.whyUnseen(node) ?? ''}`);
  }

  async describe(node: TreeNode): Promise<FormerDeployment> {
    const old = this.findCounterpart(node);
    const isSame = old?.key === node.key;
    const isInferred =
      node.deployment.basis === 'inferred' ||
      (node.deployment.source.kind === 'chart' && node.deployment.source.isChosen);
    const declaration =
      isInferred && node.deployment.tool ? this.atFormerPaths(old?.declaration ?? node.declaration) : old?.declaration;
    return {
      baseline: this.baseline,
      context: this.context,
      declaration: declaration && (await restoreValues(declaration)),
      unseenCause: old ? undefined : this.whyUnseen(node),
      differs: (reads) => !isSame || this.differs(reads),
      findOthers: (name) =>
        [...this.findFilesNaming(name), ...this.paired.gone.map((each) => each.declaration)].filter(
          (each) => each !== declaration,
        ),
    };
  }

  /** Whether a check that read this much gives what it would with no baseline. */
  isUntouched(node: TreeNode, reads: Reads): boolean {
    const { ignored, unavailable } = this.baseline;
    const { files, root } = this.contextNow();
    const hasNoPast = (path: string): boolean =>
      ignored.contains(path) ||
      unavailable.contains(path) ||
      (isInside(root, path) && !resolvesInside(files, root, path));
    const paths = [...reads.contents, ...node.inputs.all];
    return this.keyOf(node) === '' && !this.differs(reads) && !paths.some(hasNoPast);
  }

  /** A chart that declares others in this version may have done so in the old one. */
  expectChildren(node: TreeNode): void {
    const old = this.findCounterpart(node);
    if (old) this.graph.expectChildren(old);
  }

  /** The remote sources of those that are gone. One of them may have deployed an object that has moved. */
  listGoneRemotes(scope: PathSet): RemoteUse[] {
    const selected = selectNodes(this.graph.nodes, scope);
    return this.paired.gone.flatMap((node) => (selected.has(node) ? this.graph.remotesOf(node) : []));
  }

  private differs(reads: Reads): boolean {
    const [then, now] = [this.baseline.files, this.contextNow().files];
    const isEdited = (file: string): boolean =>
      reads.contents.has(now.realPath(file)) && textIn(then, file) !== textIn(now, file);
    return this.changes.affects(reads) || this.unsaved().some(isEdited);
  }

  private get paired(): Pairing {
    const [old, now] = [this.graph.nodes, this.present.nodes];
    if (this.pairing?.old === old && this.pairing.now === now) return this.pairing;
    const ids = new Set(now.flatMap(({ deployment, isBootstrap }) => (isBootstrap ? [] : deployment.id)));
    const gone = old.filter(
      ({ deployment, isLeftOut, isBootstrap }) =>
        deployment.tool && !isLeftOut && !isBootstrap && !ids.has(deployment.id),
    );
    const byId = new Map(old.map((node) => [node.deployment.id, node]));
    return (this.pairing = { old, now, byId, gone, goneByName: groupBy(gone, ({ deployment }) => deployment.name) });
  }

  /** By its id; failing that, one that has gone since and had its name, or built its folder. */
  private findCounterpart({ deployment, inputs }: TreeNode): TreeNode | undefined {
    const { byId, gone, goneByName } = this.paired;
    const same = byId.get(deployment.id);
    if (same || !deployment.tool) return same;
    const { source, tool, basis } = deployment;
    const namesakes = (basis === 'declared' ? (goneByName.get(deployment.name) ?? []) : []).filter(
      (each) => each.deployment.tool === tool && each.deployment.source.kind === source.kind,
    );
    const isBuiltAlike = ({ deployment: { source: other } }: TreeNode): boolean =>
      source.kind === 'manifests' &&
      other.kind === 'manifests' &&
      source.kustomizations.length > 0 &&
      source.kustomizations.join() === other.kustomizations.join();
    const alike = namesakes.filter((each) => each.inputs.contents.join() === inputs.contents.join());
    return [namesakes, alike, gone.filter(isBuiltAlike)].find(({ length }) => length === 1)?.[0];
  }

  /** One that is missing from the old tree is new only if its nearest old ancestor was rendered whole. */
  private whyUnseen({ parent }: TreeNode): string | undefined {
    if (!parent) return undefined;
    const old = this.findCounterpart(parent);
    if (!old) return this.whyUnseen(parent);
    const problemsIn = (graph: Graph, node: TreeNode): ReturnType<Graph['problemsOf']> => [
      ...node.deployment.problems,
      ...graph.problemsOf(node),
    ];
    const failure = findNewFailure(problemsIn(this.graph, old), problemsIn(this.present, parent));
    const declaringFile = parent.deployment.declaredAt.file;
    if (failure) return describeFailure(this.context, failure);
    return !parent.deployment.tool && this.baseline.former.get(declaringFile) instanceof UnreadableFile
      ? 'the file that declares it cannot be read as it was then'
      : undefined;
  }

  /** An inferred chart or overlay, with each of its paths as it was. Undefined where it did not exist. */
  private atFormerPaths(declaration: Declaration): Declaration | undefined {
    const { source } = declaration;
    const moved = new Map<string, string | undefined>();
    const former = (path: string): string | undefined => {
      moved.set(path, findFormerPath(this.baseline, this.contextNow().files, path));
      return moved.get(path);
    };
    const unlessInPlace = (changed: Declaration['source']): Declaration =>
      [...moved].every(([path, was]) => path === was) ? declaration : { ...declaration, source: changed };
    if (source.kind === 'manifests') {
      const kustomizations = source.kustomizations.flatMap((file) => former(file) ?? []);
      return kustomizations.length > 0 ? unlessInPlace({ ...source, kustomizations }) : undefined;
    }
    const chartFile =
      source.chart && former(isChartArchive(source.chart) ? source.chart : `${source.chart}/Chart.yaml`);
    const values = source.values.flatMap((layer) => {
      const file = layer.kind === 'file' ? former(layer.file) : '';
      if (file === undefined) return [];
      return layer.kind === 'file' ? { ...layer, file } : layer;
    });
    // With none of its values files, this release did not exist.
    if (!chartFile || (valuesFilesIn(source).length > 0 && valuesFilesIn({ values }).length === 0)) return undefined;
    return unlessInPlace({
      ...source,
      chart: isChartArchive(chartFile) ? chartFile : dirname(chartFile),
      values,
      alternatives: undefined,
    });
  }

  /** Each plain file that had the name in it, as a part of whatever deployed it. */
  private findFilesNaming(name: string): Declaration[] {
    if (!this.filesByName) {
      this.filesByName = new Map();
      for (const file of this.inventory.files) {
        const facts = this.inventory.factsOf(file);
        // A file that cannot be read as it was may have held any object, which its own history reports.
        for (const each of facts?.isManifest ? listNames(textOf(this.context, file)) : [])
          addTo(this.filesByName, each, file);
      }
    }
    const { nodes } = this.graph;
    const holders =
      this.holders.get(nodes) ??
      new Map(
        nodes.flatMap(({ declaration, isLeftOut }) => {
          const { source } = declaration;
          if (source.kind !== 'manifests' || isLeftOut) return [];
          return source.files.map(
            (file) =>
              [
                file,
                source.files.length === 1 && source.kustomizations.length === 0
                  ? declaration
                  : { ...declaration, source: { ...source, files: [file], kustomizations: [] } },
              ] as const,
          );
        }),
      );
    this.holders.set(nodes, holders);
    return (this.filesByName.get(name) ?? []).flatMap((file) => holders.get(file) ?? []);
  }
}

function textIn(files: Files, file: string): string | undefined {
  // git may change line ends on the way.
  return readableText(files, file)?.replaceAll('\r\n', '\n');
}
