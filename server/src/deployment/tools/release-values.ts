import type { Resource, TracedDocument } from '../../kube/resource';
import { embeddedDocuments, type Reader } from '../../helm/embedded';
import { isRendered } from '../../helm/render';
import { stringAt, type Scalar, type YamlNode } from '../../syntax/yaml/tree';
import type { Origin } from '../../base/origin';
import { resolvesInside } from '../../base/files';
import { isReadOnly } from '../../base/paths';
import { quoted } from '../../base/quote';
import type { Problem } from '../../base/problem';
import { findInArchivedChart } from '../../helm/chart/archived-files';
import type { Context } from '../context';
import type { DeclaredValues } from '../deployment';
import { inlineValues, ownedByUser } from '../values';

/** Some of the values that a GitOps object gives its chart. */
export interface ReleaseValues {
  readonly layers: readonly DeclaredValues[];
  readonly problems: readonly Problem[];
}

export const NO_VALUES: ReleaseValues = { layers: [], problems: [] };

export function joinValues(parts: readonly ReleaseValues[]): ReleaseValues {
  return { layers: parts.flatMap(({ layers }) => layers), problems: parts.flatMap(({ problems }) => problems) };
}

export function notApplied({ source }: Resource, node: YamlNode, reason: string): ReleaseValues {
  return { layers: [], problems: [{ at: source.originOf(node), reason, kind: 'out-of-reach', need: 'values' }] };
}

export function mappingValues(source: TracedDocument, root: YamlNode | undefined): ReleaseValues {
  if (root?.kind !== 'mapping') return NO_VALUES;
  return { layers: [inlineValues(source, root)], problems: [] };
}

/** Values that are YAML inside a string. */
export function stringValues(reader: Reader, holder: TracedDocument, scalar: Scalar): ReleaseValues {
  return joinValues(
    embeddedDocuments(reader, holder, scalar).map((source): ReleaseValues => {
      const { root, faults, text } = source.document;
      const [fault] = faults;
      if (!fault && (!root || root.kind === 'mapping')) return mappingValues(source, root);
      const at = fault ? source.originOf({ ...scalar, start: fault.start, end: fault.end }) : holder.originOf(scalar);
      if (/\$\{|\{\{|^ENC\[/.test(text)) {
        const reason = 'These values were not applied: another tool has to fill them in or decrypt them first.';
        return { layers: [], problems: [{ at, reason, kind: 'out-of-reach', need: 'values' }] };
      }
      const reason = fault ? `These values are not valid YAML: ${fault.message}.` : 'These values are not a mapping.';
      // A chart that prints such values may only lack some of its own.
      return { layers: [], problems: [{ at, reason, kind: isRendered(holder) ? 'out-of-reach' : 'broken' }] };
    }),
  );
}

/** One value at a path in the syntax of `--set`. */
export function setValue(path: string, value: string, isString: boolean, origin: Origin): ReleaseValues {
  const escaped = /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
  const layer: DeclaredValues = { kind: 'set', argument: `${path}=${escaped}`, isString, origin: ownedByUser(origin) };
  return { layers: [layer], problems: [] };
}

interface ValuesFile {
  /** The path as it is written. */
  readonly node: YamlNode;
  /** Undefined where it is relative to something that is not here. */
  readonly file: string | undefined;
  readonly root: string;
  readonly isOptional: boolean;
}

export function fileValues(
  { files, helm }: Context,
  resource: Resource,
  { node, file, root, isOptional }: ValuesFile,
): ReleaseValues {
  const archived = file === undefined ? undefined : findInArchivedChart(helm, files, file);
  if (archived !== undefined) return { layers: [{ kind: 'file', file: archived }], problems: [] };
  if (file !== undefined && files.kind(file) === 'file') {
    if (resolvesInside(files, root, file)) return { layers: [{ kind: 'file', file }], problems: [] };
  } else if (file !== undefined && isOptional) return NO_VALUES;
  const written = stringAt(node) ?? '';
  // A URL may hold a token.
  const name = written.includes('://') ? 'at this URL' : quoted(written);
  const lack =
    file !== undefined && isReadOnly(file)
      ? 'is not in that chart or source, so it was not applied. Correct its path.'
      : 'is not in this repository, so it was not applied. Add it, or correct its path.';
  return notApplied(resource, node, `The values file ${name} ${lack}`);
}

/** A name for Helm; undefined where a placeholder or the like would make Helm refuse it. */
export function helmName(name: string | undefined): string | undefined {
  return name !== undefined && /^[a-z\d][a-z\d.-]{0,52}$/.test(name) ? name : undefined;
}
