import { basename, resolve } from 'pathe';
import { resolvesInside } from '../../../base/files';
import { Ownership } from '../../../base/origin';
import { isInside } from '../../../base/paths';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { startOfFile, type SourceSpan } from '../../../base/span';
import { isScalar, Text, valueAt, type Value } from '../../../helm/go/value';
import { Stop } from '../../../helm/stop';
import type { Context } from '../../context';
import { expandGlob, isGlob } from '../glob';
import { globForPlaceholders } from '../synced-folder';
import { findPlace } from '../value-fields';
import type { Unknowns } from './unknowns';

/** What is gathered while one helmfile is read in one environment, or one of its releases. */
export interface Scope {
  readonly context: Context;
  readonly unknowns: Unknowns;
  /** The files that are not to be checked on their own. All scopes of one root share it. */
  readonly ownFiles: Set<string>;
  /** The helmfile, from whose folder paths count. */
  readonly file: string;
  readonly files: Set<string>;
  readonly problems: Problem[];
  readonly possibleInputs: string[];
  /** Set once a helmfile named `.yaml` has turned out to be a template. Its bases then are too. */
  rendersYaml: boolean;
  /** Set where some state values were not read, so that any key may exist. */
  unreadValues?: Problem;
}

/** It starts with what the outer one has, and adds nothing to that. */
export function innerScope(outer: Scope, file = outer.file): Scope {
  const { files, problems, possibleInputs } = outer;
  return { ...outer, file, files: new Set(files), problems: [...problems], possibleInputs: [...possibleInputs] };
}

export function placeIn({ file }: Scope, value: Value): SourceSpan {
  const place = findPlace(value);
  return place ? { file: place.file, start: place.start, end: place.end } : startOfFile(file);
}

/** It reaches a chart as a time. */
export class WrittenDate extends Text {}

/** A scalar as it is written, which is how helmfile fills a field of text: version `1.10` stays that. */
export function writtenText(holder: Value, ...path: readonly string[]): string {
  const value = valueAt(holder, path);
  if (!isScalar(value)) return '';
  const { source } = value;
  const isSpelled = (!(value instanceof Text) || value instanceof WrittenDate) && source?.kind === 'parsed';
  const text = isSpelled ? source.base.value.slice(source.start, source.end) : '*';
  return text.startsWith('*') ? String(value.value) : text;
}

/** A field that helmfile reads as a boolean, for which `yes` and `no` will do. */
export function flagIn(holder: Value, ...path: readonly string[]): boolean | undefined {
  const text = writtenText(holder, ...path).trim();
  return /^(true|y|yes|on)$/i.test(text) || (/^(false|n|no|off)$/i.test(text) ? false : undefined);
}

/** Ends the reading of a helmfile or a release. With values that are not known, it may well work. */
export function stopAt({ problems }: Scope, problem: Problem): Stop {
  if (problem.kind !== 'broken' || problem.isYamlSyntax || problem.isLimit || problems.length === 0)
    return new Stop(problem);
  const reason = `${problem.reason} A value that is not known here may be the cause.`;
  return new Stop({ ...problem, kind: 'out-of-reach', need: 'values', reason });
}

export function isInRepository({ files, root }: Context, path: string): boolean {
  return isInside(root, path) && resolvesInside(files, root, path);
}

export function isRemotePath(path: string): boolean {
  return /^\w+::|:\/\//.test(path);
}

export interface NamedPath {
  /** Where it is written. */
  readonly value: Value;
  readonly path: string;
  /** For a message, such as `values file`. */
  readonly noun: string;
  /** As `missingFileHandler` has it. */
  readonly whenMissing: string;
}

/** What a path or a glob matches, or why that cannot be told. Nothing outside the repository is looked at. */
export function findPaths(scope: Scope, { value, path, noun, whenMissing }: NamedPath): string[] | Problem {
  const { context, unknowns } = scope;
  const gap = (reason: string): Problem => ({
    at: placeIn(scope, value),
    kind: 'out-of-reach',
    need: 'values',
    reason,
  });
  const advice = 'If no list entry depends on it, silence this line.';
  if (isRemotePath(path)) return gap(`The ${noun} at this URL was not read. ${advice}`);
  if (unknowns.findIn(path).length > 0) {
    scope.possibleInputs.push(globForPlaceholders(unknowns.spell(path)));
    return gap(`This ${noun} was not read, since a part of its path is not known here. ${advice}`);
  }
  const target = resolve(scope.file, '..', path);
  const outside = (): Problem =>
    gap(`The ${noun} ${quoted(path)} is outside this repository, so it was not read. ${advice}`);
  if (!isInside(context.root, target)) return outside();
  const parts = target.slice(context.root.length).split('/').filter(Boolean);
  const first = isGlob(path) && !context.files.kind(target) ? parts.findIndex(isGlob) : -1;
  const base = resolve(context.root, ...parts.slice(0, first < 0 ? undefined : first));
  if (!isInRepository(context, base)) return outside();
  // To helmfile, `**` is `*`.
  const globs = first < 0 ? [] : parts.slice(first).map((part) => part.replace(/\*+/g, '*'));
  const found = expandGlob(context.files, base, globs).filter((each) => context.files.kind(each));
  if (!found.every((each) => isInRepository(context, each))) return outside();
  if (found.length > 0 || /^(Warn|Info|Debug)$/.test(whenMissing)) return found;
  return gap(
    `The ${noun} ${quoted(path)} is not in this repository, and helmfile stops at that. Add it, or correct its path.`,
  );
}

/** As `findPaths`, for files. Where it cannot be told, the scope gets the problem and the result is undefined. */
export function findFiles(scope: Scope, named: NamedPath): string[] | undefined {
  const found = findPaths(scope, named);
  if (!Array.isArray(found)) return void scope.problems.push(found);
  if (found.every((path) => scope.context.files.kind(path) === 'file')) return found;
  const reason = `The ${named.noun} ${quoted(named.path)} is a folder. Correct its path.`;
  throw stopAt(scope, { at: placeIn(scope, named.value), kind: 'broken', reason });
}

export function claimFile({ files, ownFiles, context }: Scope, file: string): void {
  files.add(file);
  ownFiles.add(file).add(context.files.realPath(file));
}

/** Throws `UnreadableFile`. */
export function readText(scope: Scope, file: string): Text {
  scope.files.add(file);
  const isTemplate = file === scope.file || /\.(gotmpl|tpl)$/.test(basename(file));
  return new Text(scope.context.files.text(file) ?? '', { kind: 'file', file, ownership: Ownership.user, isTemplate });
}
