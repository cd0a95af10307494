import { createHash } from 'node:crypto';
import { join } from 'pathe';
import * as v from 'valibot';
import { readableText, UnreadableFile } from '../base/files';
import type { Host } from '../base/host';

const Consent = v.object({ hosts: v.array(v.string()) });

/** The answer of one workspace to the question whether to download. It is kept where no repository can write it. */
export class StoredConsent {
  private readonly file: string;
  /** The hosts that the user has agreed to. Undefined until they have answered. */
  hosts: readonly string[] | undefined;

  constructor(
    private readonly host: Host,
    readonly workspace: string,
  ) {
    this.file = join(host.cacheFolder, 'consent', `${createHash('sha256').update(workspace).digest('hex')}.json`);
    const stored = v.safeParse(v.pipe(v.string(), v.parseJson(), Consent), readableText(host.disk, this.file));
    this.hosts = stored.success ? stored.output.hosts : undefined;
  }

  /** With no hosts, it records a refusal. */
  async add(hosts: readonly string[]): Promise<void> {
    this.hosts = [...new Set([...(this.hosts ?? []), ...hosts])];
    try {
      await this.host.write(this.file, JSON.stringify({ hosts: this.hosts }));
    } catch (error) {
      // The answer then holds until the editor is closed.
      if (!(error instanceof UnreadableFile)) throw error;
    }
  }
}
