import type { ResultStore } from '../../base/host';
import { UsageError } from '../../base/problem';
import type { Reads } from '../../base/reads';
import type { CheckResult } from '../../check/result';
import type { Context } from '../../deployment/context';
import { needsKustomize, type Declaration } from '../../deployment/deployment';
import { omitValues } from '../../deployment/omitted-values';
import { mayHoldSecret } from '../../remote/source';
import type { Declared, Discovery } from '../declared';
import type { Inventory } from '../inventory';
import type { WorkItem } from '../work-items';
import { Answers } from './answers';
import { Entries } from './entries';
import { digestOf, type KnownFiles } from './known-files';

interface KeptDiscovery extends Discovery {
  readonly children: readonly (Declared & { readonly needsKustomize: boolean })[];
}

/** The results and discoveries of earlier runs in one repository. It keeps names and places, and no values. */
export class ResultCache {
  private readonly entries: Entries;

  constructor(
    store: ResultStore,
    context: Omit<Context, 'inventory'>,
    inventory: Inventory,
    private readonly knownFiles: KnownFiles,
  ) {
    const { root, bases, workingFolder, helmFolders, cacheFolder, flags, accepted } = context;
    const invocation = JSON.stringify([root, bases, workingFolder, helmFolders, cacheFolder, flags, accepted]);
    const answers = new Answers(context, inventory, knownFiles, store);
    this.entries = new Entries(store, `${digestOf(invocation)}.results`, answers);
  }

  findResult({ id, key }: WorkItem): CheckResult | undefined {
    const found = this.entries.find<Omit<CheckResult, 'reads'>>(`result ${id}`, digestOf(key));
    return found && { ...found.value, reads: found.reads };
  }

  keepResult({ id, key }: WorkItem, { reads, ...result }: CheckResult): void {
    if (result.remotes.some(({ source }) => mayHoldSecret(source))) return;
    this.entries.keep(`result ${id}`, digestOf(key), result, reads);
  }

  /** `discover` is called only once a child has to be rendered. */
  findDiscovery(
    id: string,
    key: string,
    discover: () => Promise<Discovery>,
  ): { value: Discovery; reads: Reads } | undefined {
    const found = this.entries.find<KeptDiscovery>(`discovery ${id}`, digestOf(key));
    if (!found) return undefined;
    let again: Promise<Discovery> | undefined;
    const children = found.value.children.map(({ needsKustomize, ...child }, index): Declared => {
      const declareAgain = async (): Promise<Declaration> => {
        const whole = (await (again ??= discover())).children[index]?.declaration;
        if (whole?.localId === child.declaration.localId) return whole;
        throw new UsageError('The files changed while they were checked. Run this again.');
      };
      return { ...child, declaration: { ...child.declaration, omitted: { needsKustomize, declareAgain } } };
    });
    return { ...found, value: { ...found.value, children } };
  }

  keepDiscovery(id: string, key: string, { children, ...rest }: Discovery, reads: Reads): void {
    const remotes = [rest, ...children.map(({ declaration }) => declaration)].flatMap((each) => each.remotes ?? []);
    if (remotes.some(({ source }) => mayHoldSecret(source))) return;
    const kept = children.map(({ declaration, ...child }) => ({
      ...child,
      declaration: omitValues(declaration),
      needsKustomize: needsKustomize(declaration),
    }));
    this.entries.keep(`discovery ${id}`, digestOf(key), { ...rest, children: kept } satisfies KeptDiscovery, reads);
  }

  /** For when a download has changed what some reads get. */
  forgetAnswers(): void {
    this.entries.forgetAnswers();
  }

  save(run: 'whole' | 'part'): void {
    this.entries.save(run);
    this.knownFiles.save();
  }
}
