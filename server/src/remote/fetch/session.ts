import { createHash } from 'node:crypto';
import { join } from 'pathe';
import type { Host } from '../../base/host';
import type { Tree } from '../../base/network';
import { quoted } from '../../base/quote';
import { unpackArchive } from '../../helm/chart/archive';
import { Stop } from '../../helm/stop';
import { contentPath, type SourceRecord } from '../cache';
import type { RemoteSource } from '../source';
import type { ChartIndex } from './chart-index';
import type { Client } from './client';
import { FetchFailure } from './failure';
import type { Login } from './logins';

/** What the downloads of one run share. */
export interface Session extends Client {
  readonly host: Host;
  /** By URL. */
  readonly indexes: Map<string, Promise<ChartIndex>>;
  /** By origin, so that a credential helper is asked once. */
  readonly registryLogins: Map<string, Promise<Login | undefined>>;
}

export interface Download extends SourceRecord {
  /** Where a range was resolved, the source that names the same content by its version. */
  readonly exact?: RemoteSource;
}

/** Puts a tree into the cache, unless it is there. Returns its path from the cache's folder. */
export function keepTree(session: Session, identity: string, download: () => Promise<Tree>): Promise<string> {
  return keep(session, contentPath(identity), '', download);
}

/** As `keepTree`, for one file with this digest. A name that ends in `.tgz` promises a chart archive. */
export function keepFile(session: Session, digest: string, name: string, get: () => Promise<Buffer>): Promise<string> {
  const file = name.replace(/[^\w.+-]|^\./g, '_').slice(-120);
  return keep(session, contentPath(`${digest} ${file}`), file, async () => {
    const content = await get();
    if (/\.(tgz|tar\.gz)$/.test(file)) requireChartArchive(content);
    return { files: new Map([[file, content]]), folderLinks: new Map() };
  });
}

export function computeDigest(content: Uint8Array, algorithm = 'sha256'): string {
  return `${algorithm}:${createHash(algorithm).update(content).digest('hex')}`;
}

export const DIGEST = /^(sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;

export function verifyDigest(content: Buffer, digest: string, what: string, url: URL): Buffer {
  if (computeDigest(content, digest.split(':')[0]) === digest) return content;
  throw new FetchFailure(
    `${what} from ${quoted(url.host)} does not match its digest, so it was not kept. If that lasts, tell its publisher.`,
  );
}

async function keep(session: Session, folder: string, file: string, download: () => Promise<Tree>): Promise<string> {
  const { host, network } = session;
  const root = join(host.cacheFolder, folder);
  host.forget(root);
  if (file ? !host.disk.kind(join(root, file)) : host.disk.list(root).length === 0) {
    await network.storeTree(root, await download());
    host.forget(root);
  }
  return join(folder, file);
}

/** A pinned version is never asked for again, so a login page must not pass for it. */
function requireChartArchive(content: Buffer): void {
  try {
    unpackArchive('/chart.tgz', content);
  } catch (error) {
    throw error instanceof Stop ? new FetchFailure(error.message) : error;
  }
}
