import { join, relative } from 'pathe';
import { Ownership, writtenAt } from '../../../base/origin';
import { isInside } from '../../../base/paths';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { holdsUnknown } from '../../../base/unknown';
import { textAt } from '../../../helm/chart/metadata';
import { approximate } from '../../../helm/trace/pieces';
import { locateRemote } from '../../../remote/locate';
import type { RemoteUse } from '../../../remote/source';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { textOf, type Context } from '../../context';
import { valuesFilesIn } from '../../deployment';
import type { ChartLocation } from '../chart-location';
import { fileValues, joinValues, NO_VALUES, notApplied, type ReleaseValues } from '../release-values';
import type { ApplicationSource } from './declared-source';
import { expandGlob, isGlob } from '../glob';
import { locateRepository } from './repository';

/** What an entry of `valueFiles` or `fileParameters` means. */
interface NamedFile {
  readonly node: YamlNode;
  /** A file or a glob; undefined where it is out of reach. */
  readonly path?: string;
  /** The root of its repository, which it must not lead out of. */
  readonly root: string;
  readonly isGlob?: boolean;
  readonly problems: readonly Problem[];
}

/** The files that a Helm source names: in its own repository, in that of another source, or at a URL. */
export class ValueFiles {
  /** Those that were met so far. */
  readonly remotes: RemoteUse[] = [];

  constructor(
    private readonly context: Context,
    private readonly own: ApplicationSource,
    private readonly location: ChartLocation,
  ) {}

  /** Each file counts once: where it is named outright, or else where a glob first matches it. */
  readValueFiles(): ReleaseValues {
    const helm = fieldOf(this.own.source.root, 'helm');
    const isOptional = scalarAt(helm, 'ignoreMissingValueFiles') === true;
    const named = itemsAt(helm, 'valueFiles').map((node) => this.resolve(node));
    const taken = new Set(named.map(({ path }) => path));
    const defaults = this.location.chart && join(this.location.chart, 'values.yaml');
    const parts = named.flatMap((each, index): ReleaseValues[] => {
      const { node, path, root, problems } = each;
      const gaps = { layers: [], problems };
      if (path === undefined) return [gaps];
      if (named.findIndex((other) => other.path === path) < index) return [];
      // A chart starts from its defaults anyway.
      if (index === 0 && path === defaults) return [];
      const matches = each.isGlob ? this.expand(root, path) : [path];
      const files = each.isGlob ? matches.filter((file) => !taken.has(file)) : matches;
      for (const file of files) taken.add(file);
      const reason = `No values file matches ${quoted(textAt(node))}. Add one, or correct the pattern.`;
      if (matches.length === 0 && !isOptional) return [notApplied(this.own.source, node, reason)];
      return [
        gaps,
        ...files.map((file) => fileValues(this.context, this.own.source, { node, file, root, isOptional })),
      ];
    });
    return joinValues(parts);
  }

  /** As Helm's `--set-file`. */
  readFileParameters(): ReleaseValues {
    const parts = itemsAt(this.own.source.root, 'helm', 'fileParameters').map((parameter): ReleaseValues => {
      const name = stringAt(parameter, 'name');
      if (!name) return NO_VALUES;
      const { node, path, root, problems } = this.resolve(fieldOf(parameter, 'path') ?? parameter);
      if (path === undefined) return { layers: [], problems };
      const found = fileValues(this.context, this.own.source, { node, file: path, root, isOptional: false });
      const layers = valuesFilesIn({ values: found.layers }).map((file) => {
        const text = textOf(this.context, file);
        const origin = approximate(writtenAt(file, 0, Ownership.user)({ start: 0, end: text.search(/\r?\n|$/) }));
        return { kind: 'set' as const, argument: `${name}=${text.replace(/[\\,{]/g, '\\$&')}`, isString: true, origin };
      });
      return { layers, problems: [...problems, ...found.problems] };
    });
    return joinValues(parts);
  }

  /** `$name/` stands for the root of the source with that `ref`, and `/` for that of the chart's own. */
  private resolve(node: YamlNode): NamedFile {
    const { context, location } = this;
    const { application, source, variables } = this.own;
    const at = source.source.originOf(node);
    const lacking = (reason: string): NamedFile => ({ node, root: '', ...notApplied(source, node, reason) });
    const [first = '', ...rest] = textAt(node).split('/');
    const lender = itemsAt(application.root, 'spec', 'sources').find((each) => `$${stringAt(each, 'ref')}` === first);
    if (!lender && rest.length > 0 && /^\$(?!ARGOCD_)[\w-]+$/.test(first)) {
      return lacking(`No source has the \`ref\` ${quoted(first.slice(1))}, so this file was not applied. Add one.`);
    }
    const written = variables.expand(lender ? `/${rest.join('/')}` : textAt(node), at);
    const isUnknown: boolean = holdsUnknown(written);
    if (isUnknown) {
      const reason =
        'A part of this path is not known here, so the file was not applied. Name the files that it may mean under `stacks` in `.mergelint.yaml`.';
      return { node, root: '', problems: [{ at, kind: 'out-of-reach', need: 'substitution', reason }] };
    }
    if (/^https?:\/\//.test(written)) {
      const { path, problems, remotes } = locateRemote(context, { kind: 'file', url: written }, at);
      this.remotes.push(...remotes);
      return { node, path, root: path ?? '', problems };
    }
    if (/^[a-z][\w+.-]*:\/\//i.test(written)) {
      return lacking(
        'A Helm plugin reads this file, and mergelint runs none. If it holds no list entries, silence this line.',
      );
    }
    const common = { node, isGlob: isGlob(written) };
    if (!written.startsWith('/')) {
      // The files inside a missing chart are missing with it.
      return { ...common, path: location.chart && join(location.chart, written), root: location.base, problems: [] };
    }
    if (!lender) {
      const isMissing = location.chart === undefined && (location.remotes ?? []).length > 0;
      return {
        ...common,
        path: isMissing ? undefined : join(location.base, written),
        root: location.base,
        problems: [],
      };
    }
    const [url, revision] = [textAt(lender, 'repoURL'), textAt(lender, 'targetRevision')];
    const [, top = ''] = /^\/([^/*?[]*)\//.exec(written) ?? [];
    const { bases, problems, remotes } = locateRepository(context, { url, revision, at, sample: top });
    this.remotes.push(...remotes);
    const root = bases.find((base) => context.files.kind(join(base, top))) ?? bases[0];
    return { ...common, path: root && join(root, written), root: root ?? '', problems };
  }

  /** Throws `Stop` where `root` is an archive that cannot be read. */
  private expand(root: string, glob: string): string[] {
    if (!isInside(root, glob)) return [];
    const bytes = this.context.files.kind(root) === 'file' ? this.context.files.bytes(root) : undefined;
    const { files, root: top } = bytes ? this.context.helm.archive(root, bytes) : { files: this.context.files, root };
    return expandGlob(files, top, relative(root, glob).split('/'))
      .filter((file) => files.kind(file) === 'file')
      .map((file) => join(root, relative(top, file)));
  }
}
