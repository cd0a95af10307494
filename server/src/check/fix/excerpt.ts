import { LRUCache } from 'lru-cache';
import { EditedFiles } from '../../base/edited-files';
import { countWhile } from '../../base/order';
import { applyEdits, encloses, type FileEdit, type Span } from '../../base/span';
import { linesOf, textOf, type Context } from '../../deployment/context';
import { identityOf, kindAndNameOf } from '../../deployment/rendering';
import { aliasesIn } from '../../edit/aliases';
import { readManifest } from '../../kube/manifest';
import type { Resource } from '../../kube/resource';
import { DocumentCache } from '../../syntax/yaml/documents';
import { fieldOf } from '../../syntax/yaml/tree';
import { applySettings } from '../apply-settings';
import type { Evidence, Finding } from '../finding';
import { ALL_RULES, runRules } from '../run-rules';
import { isSuppressedInFile } from '../suppression';

/** A smaller file is checked whole. */
const LEAST_CHARACTERS = 5000;

/** The part of a long file that holds one object. A fix is tried on that alone, whatever the file's length. */
export interface Excerpt extends Span {
  readonly file: string;
  /** What a `List` has before and after its items. */
  readonly head: string;
  readonly tail: string;
}

export interface CheckedExcerpt {
  readonly text: string;
  readonly resources: readonly Resource[];
  readonly findings: readonly Finding[];
  readonly isBroken: boolean;
}

/** Undefined unless the object is deployed just as it is written. */
export function findExcerpt(context: Context, { deployment, rendering, resource }: Evidence): Excerpt | undefined {
  const { from } = rendering;
  const { source, root } = resource;
  // A CRD may govern other objects.
  if (resource.kind === 'CustomResourceDefinition') return undefined;
  if (from.kind !== 'file' || from.overlays || source.inputOf || deployment.transforms.length > 0) return undefined;
  const { file } = from;
  const { text, root: top, faults } = source.document;
  const origin = source.originOf(root);
  if (origin.precision !== 'exact' || faults.length > 0 || root.aliasOf) return undefined;
  if (textOf(context, file).length < LEAST_CHARACTERS) return undefined;
  const offset = origin.start - root.start;
  if (top === root) return { file, start: offset, end: offset + text.length, head: '', tail: '' };
  const list = fieldOf(top, 'items');
  // Through an alias, an edit of one item can change another.
  if (list?.kind !== 'sequence' || aliasesIn(source.document).length > 0) return undefined;
  const { items, dashes, isFlow } = list;
  const index = countWhile(items, ({ start }) => start < root.start);
  if (items[index] !== root) return undefined;
  // In block style an item has whole lines.
  const startOf = (at: number): number => (isFlow ? items[at]!.start : text.lastIndexOf('\n', dashes[at]) + 1);
  const last = isFlow ? items.at(-1)!.end : text.indexOf('\n', list.end) + 1 || text.length;
  const next = index + 1 < items.length ? startOf(index + 1) : last;
  const [start, end] = [offset + startOf(index), offset + (isFlow ? root.end : next)];
  return { file, start, end, head: text.slice(0, startOf(0)), tail: text.slice(last) };
}

/** An object before and after some edits. Undefined where it takes the whole file to judge them. */
export function checkExcerpt(
  context: Context,
  evidence: Evidence,
  edits: readonly FileEdit[],
): { before: CheckedExcerpt; after: CheckedExcerpt } | undefined {
  const excerpt = findExcerpt(context, evidence);
  if (!excerpt || !edits.every((edit) => edit.file === excerpt.file && encloses(excerpt, edit))) return undefined;
  const { file, start, end, head, tail } = excerpt;
  const text = head + textOf(context, file).slice(start, end) + tail;
  const shift = head.length - start;
  const moved = edits.map((edit) => ({ ...edit, start: edit.start + shift, end: edit.end + shift }));
  const before = checkText(context, evidence, file, text);
  if (before.isBroken || before.resources.length !== 1) return undefined;
  const after = checkText(context, evidence, file, applyEdits(text, moved));
  // A new name may be that of another object.
  const renamed = after.resources.filter((each) => identityOf(each) !== identityOf(evidence.resource));
  const isTaken = (each: Resource): boolean =>
    evidence.deployment.tool !== undefined ||
    evidence.rendering.resources.some(
      (other) => other.name === each.name && kindAndNameOf(other) === kindAndNameOf(each),
    );
  const isRepeated = new Set(after.resources.map(kindAndNameOf)).size < after.resources.length;
  return isRepeated || renamed.some(isTaken) ? undefined : { before, after };
}

function checkText(outer: Context, evidence: Evidence, file: string, text: string): CheckedExcerpt {
  const context: Context = {
    ...outer,
    files: new EditedFiles(outer.files, [[file, text]]),
    lines: new LRUCache({ max: 4 }),
  };
  const { resources, problems } = readManifest(new DocumentCache(), file, text, { mustParse: true });
  const { deployment, rendering, deploy } = evidence;
  const found = resources.flatMap((resource) =>
    runRules(context, { deployment, rendering, resource, deploy }, ALL_RULES),
  );
  const wholeFile = linesOf(outer, file);
  const findings = applySettings(context, deployment, [], found).filter(
    ({ code }) => !isSuppressedInFile(wholeFile, code),
  );
  return { text, resources, findings, isBroken: problems.length > 0 };
}
