import { UsageError } from '../base/problem';
import { printable, quoted } from '../base/quote';
import { openCluster, type Cluster, type ClusterOptions } from '../cluster/cluster';
import type { Invocation } from './invocation';

export interface ClusterFlags {
  readonly cluster?: boolean;
  readonly context?: string;
}

/** Names the context before any object is read. Throws `UsageError`. */
export async function connect(
  { host, terminal }: Invocation,
  options: Omit<ClusterOptions, 'onPrompt'>,
  say = terminal.warn,
): Promise<Cluster> {
  // To kubectl an empty name means the current context, and a script's unset variable must not lead there.
  if (options.context === '') throw new UsageError('--context needs a name.');
  const onPrompt = (text: string): void => terminal.warn(text.split(/\r?\n/).map(printable).join('\n'));
  const cluster = await openCluster(host, { ...options, onPrompt });
  say(`Reading context ${quoted(cluster.context)}.\n`);
  return cluster;
}

/** For `check` and `fix`. */
export async function connectIfAsked(invocation: Invocation, flags: ClusterFlags): Promise<Cluster | undefined> {
  if (flags.cluster) return connect(invocation, { context: flags.context });
  if (flags.context !== undefined)
    throw new UsageError('--context needs --cluster, since nothing else reads a cluster.');
  return undefined;
}
