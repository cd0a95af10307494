import { UsageError } from '../base/problem';
import { counted, listed, printable } from '../base/quote';
import type { NetworkPolicy } from '../remote/fetch/policy';
import { locateRemote } from '../remote/locate';
import { describeSource, isPinned, sourceKey } from '../remote/source';
import { downloadEach, listNeededSources, type DownloadListener, type NeededSource } from '../workspace/downloads';
import { StoredConsent } from './consent';
import { CacheWatch } from './session/cache-watch';
import type { Session } from './session/session';

/** What downloading needs of the editor's window. */
export interface DownloadWindow {
  /** Undefined where the user closes the question with no answer. */
  ask(question: string): Promise<boolean | undefined>;
  withProgress(
    work: (report: (done: number, total: number, name: string) => void, signal: AbortSignal) => Promise<void>,
  ): Promise<void>;
  log(message: string): void;
  tell(type: 'Info' | 'Warning', message: string): void;
  /** A fault of ours. */
  failed(error: unknown): void;
}

/** Some sources, and the hosts that would be asked for them. */
export interface DownloadOffer {
  /** `Download 12 charts from a and b`. */
  readonly title: string;
  readonly hosts: readonly string[];
}

type HostedSource = NeededSource & { readonly host: string };

/** Lets a burst of typing pass. */
const QUIET_MS = 500;

/** Downloads for the editor, only ever from hosts that the user has been shown and has agreed to. */
export class Downloads {
  private readonly watch: CacheWatch;
  /** By source key. What has failed or was cancelled waits for the user to ask again. */
  private readonly tried = new Set<string>();
  private stored: StoredConsent | undefined;
  private hasAsked = false;
  private running: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private readonly disposal = new AbortController();

  constructor(
    private readonly session: Session,
    private readonly window: DownloadWindow,
    private readonly isTrusted: boolean,
  ) {
    this.watch = new CacheWatch(session.views.host, () => this.followCache());
  }

  /** The checks have come to rest, so it is known what is missing. */
  settled(): void {
    clearTimeout(this.timer);
    if (this.disposal.signal.aborted) return;
    this.timer = setTimeout(() => void this.downloadUnasked().catch(this.window.failed), QUIET_MS).unref();
  }

  /** What the quick fix of a missing source would do. */
  async offer(): Promise<DownloadOffer | undefined> {
    const missing = this.isTrusted ? await this.withHosts(this.listNeeded().filter(isMissing)) : [];
    return missing.length > 0 ? describeOffer(missing) : undefined;
  }

  /** At the user's wish. `shownHosts` were named in the action that they chose; with none, ranges are resolved again. */
  async download(
    shownHosts?: readonly string[],
    isWanted: (each: NeededSource) => boolean = () => true,
  ): Promise<void> {
    const { window, consent } = this;
    if (!this.isTrusted)
      return window.tell('Warning', 'mergelint downloads nothing in a workspace that is not trusted.');
    await this.session.idle();
    const isDue = (each: NeededSource): boolean => isMissing(each) || (!shownHosts && !isPinned(each.source));
    const due = await this.withHosts(this.listNeeded().filter(isDue).filter(isWanted));
    if (due.length === 0) return window.tell('Info', 'There is nothing to download.');
    const { title, hosts } = describeOffer(due);
    const isNew = hosts.some((host) => !consent.hosts?.includes(host));
    if (!shownHosts && isNew && !(await window.ask(`${title}?`))) return;
    await consent.add(shownHosts ?? hosts);
    await this.run(this.agreedOf(due), 'tell');
  }

  /** At the user's wish, what one deployment lacks. It asks first where a host is new. */
  async downloadFor(id: string): Promise<void> {
    await this.session.idle();
    const own = this.session.listResults().find(({ item }) => item.id === id)?.result;
    const keys = new Set(
      [...(own?.remotes ?? []), ...(own?.formerRemotes ?? [])].map(({ source }) => sourceKey(source)),
    );
    await this.download(undefined, ({ source }) => keys.has(sourceKey(source)));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.watch.stop();
    this.disposal.abort();
  }

  /** Asks once. After a yes, it also brings what is needed later from the same hosts. */
  private async downloadUnasked(): Promise<void> {
    const needed = this.session.isIdle ? this.listNeeded() : [];
    if (needed.length === 0) return;
    this.watch.start();
    const { unsavedFiles, workspaceFolders } = this.session.views;
    // A version that is being typed is not yet meant.
    if (!this.isTrusted || unsavedFiles.length > 0 || workspaceFolders.length === 0) return;
    const missing = await this.withHosts(needed.filter((each) => isMissing(each) && !each.isOptional));
    const { consent } = this;
    const untried = (): HostedSource[] =>
      this.agreedOf(missing).filter(({ source }) => !this.tried.has(sourceKey(source)));
    if (consent.hosts) return this.run(untried(), 'log');
    if (this.hasAsked || missing.length === 0) return;
    this.hasAsked = true;
    const { title, hosts } = describeOffer(missing);
    const isAgreed = await this.window.ask(`${title}? ${WHY}`);
    if (isAgreed === undefined) return;
    await consent.add(isAgreed ? hosts : []);
    await this.run(untried(), 'tell');
  }

  private run(sources: readonly HostedSource[], failures: 'tell' | 'log'): Promise<void> {
    if (sources.length === 0) return Promise.resolve();
    for (const { source } of sources) this.tried.add(sourceKey(source));
    const next = (): Promise<void> => this.fetchWithProgress(sources, failures).finally(() => this.followCache());
    return (this.running = this.running.then(next, next));
  }

  private async fetchWithProgress(sources: readonly HostedSource[], failures: 'tell' | 'log'): Promise<void> {
    const { window } = this;
    const [policy, { createFetcher }] = await Promise.all([this.readPolicy(), import('../remote/fetch/fetcher')]);
    const failed: string[] = [];
    await window.withProgress(async (report, cancel) => {
      const signal = AbortSignal.any([cancel, this.disposal.signal]);
      const listener: DownloadListener = {
        started: (source, done, total) => report(done, total, printable(describeSource(source))),
        finished(download) {
          const name = describeSource(download.source, 'version' in download ? download.version : undefined);
          if ('failure' in download) failed.push(printable(`${name}: ${download.failure}`));
          window.log('failure' in download ? failed.at(-1)! : `Downloaded ${printable(name)}`);
        },
      };
      try {
        if (policy) await downloadEach(createFetcher(this.session.views.host, policy, signal), sources, listener);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    });
    const others = failed.length > 1 ? ` The log has ${counted(failed.length - 1, 'more failure')}.` : '';
    const [first] = failed;
    if (failures === 'log' || first === undefined) return;
    window.tell('Warning', `Could not download ${first}${first.includes('`--') ? AS_SETTINGS : ''}${others}`);
  }

  /** Has all checked again for which the cache now holds something else. */
  private followCache(): void {
    const { host, files, caches } = this.session.views;
    const downloaded = { ...host, files, documents: caches.documents };
    const changed = this.listNeeded().filter(
      ({ source, at, path }) => locateRemote(downloaded, source, at).path !== path,
    );
    for (const { source } of changed) this.tried.delete(sourceKey(source));
    if (changed.length > 0) this.session.downloaded(changed.map(({ source }) => source));
  }

  private listNeeded(): NeededSource[] {
    return listNeededSources(this.session.views.repositories);
  }

  private agreedOf(sources: readonly HostedSource[]): HostedSource[] {
    return sources.filter(({ host }) => this.consent.hosts?.includes(host));
  }

  private get consent(): StoredConsent {
    const { host, workspaceFolders } = this.session.views;
    const workspace = workspaceFolders.toSorted().join('\n');
    if (this.stored?.workspace !== workspace) this.stored = new StoredConsent(host, workspace);
    return this.stored;
  }

  private async withHosts(sources: readonly NeededSource[]): Promise<HostedSource[]> {
    const policy = sources.length > 0 ? await this.readPolicy() : undefined;
    if (!policy) return [];
    const { hostToContact } = await import('../remote/fetch/policy');
    return sources.map((each) => ({ ...each, host: hostToContact(policy, each.source) }));
  }

  /** Undefined where a setting is wrong: with a mistyped restriction, nothing may be contacted. */
  private async readPolicy(): Promise<NetworkPolicy | undefined> {
    const { readNetworkPolicy } = await import('../remote/fetch/policy');
    try {
      return readNetworkPolicy(this.session.views.networkSettings, process.env);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (!this.tried.has(error.message)) this.window.tell('Warning', printable(error.message));
      this.tried.add(error.message);
      return undefined;
    }
  }
}

const AS_SETTINGS = ' Here those flags are the user settings `mergelint.allowHosts` and `mergelint.mirrors`.';
const WHY = 'mergelint needs them to check your values, and would also take later versions from there.';

function isMissing({ path }: NeededSource): boolean {
  return path === undefined;
}

function describeOffer(sources: readonly HostedSource[]): DownloadOffer {
  const hosts = [...new Set(sources.map(({ host }) => host))].sort();
  const noun = sources.every(({ source }) => source.kind === 'helm-repository' || source.kind === 'oci')
    ? 'chart'
    : 'source';
  return { title: `Download ${counted(sources.length, noun)} from ${printable(listed(hosts))}`, hosts };
}
