import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import type { SourceSpan } from '../../../base/span';
import { unknownValue } from '../../../base/unknown';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { isExactVersion } from '../../../remote/source';
import type { YamlNode } from '../../../syntax/yaml/tree';

/** A name with other characters is a generator's stand-in, and stays. */
const VARIABLE = /\$(?:\{(\w*)\}|([\d$*#@!?-]|\w+))/g;

/** Argo CD's build environment for one source. */
export class BuildVariables {
  /** The stand-ins that `expand` has put in, each with the first place that needed it. */
  private readonly missing = new Map<string, SourceSpan>();
  private readonly values: ReadonlyMap<string, string | undefined>;

  /** Those that the tool which deploys the Application has left in it. */
  private readonly inherited: readonly string[];

  constructor({ name, root, source: holder }: Resource, source: YamlNode) {
    this.inherited = holder.unknowns ?? [];
    const target = textAt(source, 'targetRevision');
    const isPinned = textAt(source, 'chart') ? isExactVersion(target) : /^[\da-f]{40}$/.test(target);
    const revision = isPinned ? target : undefined;
    this.values = new Map([
      ['$', '$'],
      ['ARGOCD_APP_NAME', name],
      ['ARGOCD_APP_NAMESPACE', textAt(root, 'spec', 'destination', 'namespace')],
      ['ARGOCD_APP_PROJECT_NAME', textAt(root, 'spec', 'project') || 'default'],
      ['ARGOCD_APP_REVISION', revision],
      ['ARGOCD_APP_REVISION_SHORT', revision?.slice(0, 7)],
      ['ARGOCD_APP_REVISION_SHORT_8', revision?.slice(0, 8)],
      ['ARGOCD_APP_SOURCE_REPO_URL', textAt(source, 'repoURL')],
      ['ARGOCD_APP_SOURCE_PATH', textAt(source, 'path')],
      ['ARGOCD_APP_SOURCE_TARGET_REVISION', target],
    ]);
  }

  /** Any other variable is empty. */
  expand(text: string, at: SourceSpan): string {
    return text.replace(VARIABLE, (written, braced: string | undefined, bare: string) => {
      if (this.inherited.includes(written)) return written;
      const name = braced ?? bare;
      const value = this.values.has(name) ? this.values.get(name) : '';
      if (value === undefined && !this.missing.has(name)) this.missing.set(name, at);
      return value ?? unknownValue(name);
    });
  }

  get unknowns(): string[] {
    return [...this.missing.keys()].map(unknownValue);
  }

  get problems(): Problem[] {
    return [...this.missing].map(([name, at]) => {
      const reason = `Only Argo CD knows ${quoted(name)}, so a stand-in took its place. If it names no list entry, silence this line.`;
      return { at, kind: 'assumed', need: 'revision', reason };
    });
  }
}
