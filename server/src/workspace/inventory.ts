import { isDeepStrictEqual } from 'node:util';
import { dirname, join } from 'pathe';
import type { Deploy } from '../kube/deploy';
import { mayDefine, resourcesIn, type Resource } from '../kube/resource';
import { traceToFile } from '../kube/manifest';
import type { DocumentCache } from '../syntax/yaml/documents';
import type { Files } from '../base/files';
import { addTo } from '../base/group';
import { foldersUpFrom, nearestTo } from '../base/paths';
import { crdAmong } from '../deployment/crds';
import type { Facts } from './scan';

interface Roots {
  /** The git root, else the checked folder. No overlay may reach outside it. */
  readonly root: string;
  /** Where the paths in GitOps objects may count from: `root`, then the checked folders. */
  readonly bases: readonly string[];
}

/** What a repository holds that bears on files other than its own. */
export class Inventory {
  private readonly charts = new Map<string, string[]>();
  private readonly includers = new Map<string, string[]>();
  private readonly patchers = new Map<string, string[]>();
  private readonly releasers = new Map<string, string[]>();
  private readonly deploys = new Map<string, Deploy[]>();
  private readonly crds = new Map<string, Resource[]>();

  constructor(
    private readonly documents: DocumentCache,
    readonly roots: Roots,
    readonly facts: ReadonlyMap<string, Facts>,
  ) {
    for (const [file, { chartName, kustomization, syncedPaths, valuesFiles }] of facts) {
      if (chartName !== undefined) addTo(this.charts, chartName, dirname(file));
      for (const path of kustomization?.resources ?? []) addTo(this.includers, path, file);
      for (const path of kustomization?.patches ?? []) addTo(this.patchers, path, file);
      for (const path of valuesFiles ?? [])
        for (const base of roots.bases) addTo(this.releasers, join(base, path), file);
      for (const { path, deploy } of syncedPaths ?? []) {
        for (const base of roots.bases) addTo(this.deploys, join(base, path, '.').replace(/(.)\/$/, '$1'), deploy);
      }
    }
  }

  findChart(name: string, near: string): string | undefined {
    const others = (this.charts.get(name) ?? []).filter((chart) => chart !== near);
    return nearestTo(near, others, (chart) => chart);
  }

  /** The kustomization files that list a file or folder among their resources or components. */
  includersOf(path: string): readonly string[] {
    return this.includers.get(path) ?? [];
  }

  /** Those, the ones that include them, and so on upwards. */
  allIncludersOf(path: string): string[] {
    const above = new Set(this.includersOf(path));
    for (const includer of above) this.includersOf(dirname(includer)).forEach((next) => above.add(next));
    return [...above];
  }

  /** The folders of the outermost kustomizations that a file is a resource of. */
  overlaysOf(file: string): string[] {
    return this.allIncludersOf(file)
      .map(dirname)
      .filter((folder) => this.includersOf(folder).length === 0);
  }

  /** The kustomization files that use a file as a patch. */
  patchersOf(file: string): readonly string[] {
    return this.patchers.get(file) ?? [];
  }

  /** The files whose GitOps objects name a values file. */
  releasersOf(file: string): readonly string[] {
    return this.releasers.get(file) ?? [];
  }

  /** What the GitOps objects that sync a file's folder, or the overlays that include it, state, as far as they agree. */
  deployOf(file: string): Deploy {
    const users = new Set([file]);
    const stated: Deploy[] = [];
    for (const user of users) {
      const synced = foldersUpFrom(dirname(user)).find((folder) => this.deploys.has(folder));
      const includers = this.includersOf(this.facts.get(user)?.kustomization ? dirname(user) : user);
      if (synced === undefined && includers.length > 0) includers.forEach((includer) => users.add(includer));
      else stated.push(...(this.deploys.get(synced ?? '') ?? [{}]));
    }
    const [first = {}, ...others] = stated;
    if (others.every((other) => isDeepStrictEqual(other, first))) return first;
    return others.every(({ tool }) => tool === first.tool) ? { tool: first.tool } : {};
  }

  /** Of several copies, the one nearest to `near`. */
  findCrd(files: Files, group: string, kind: string, near: string): Resource | undefined {
    const name = `${kind}.${group}`;
    let found = this.crds.get(name);
    if (!found) {
      found = this.resourcesWhere(files, ({ hasCrds }) => hasCrds, mayDefine(group, kind)).filter((crd) =>
        crdAmong([crd], group, kind),
      );
      this.crds.set(name, found);
    }
    return nearestTo(near, found, ({ source, root }) => source.originOf(root).file);
  }

  configMaps(files: Files, name: string): Resource[] {
    return this.resourcesWhere(
      files,
      ({ hasConfigMaps }) => hasConfigMaps,
      (text) => text.includes(name),
    ).filter((resource) => resource.kind === 'ConfigMap' && resource.name === name);
  }

  /** Parses only the documents whose text passes `mentions`. */
  private resourcesWhere(
    files: Files,
    applies: (facts: Facts) => boolean | undefined,
    mentions: (text: string) => boolean,
  ): Resource[] {
    return [...this.facts].flatMap(([file, facts]) => {
      const text = applies(facts) ? (files.text(file) ?? '') : '';
      return this.documents.parseWhere(text, mentions).flatMap((placed) => resourcesIn(traceToFile(file, placed)));
    });
  }
}
