import { fieldOf, itemsAt, pairsAt, scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';

export type Labels = ReadonlyMap<string, string>;

/** With no requirement, it selects everything. */
export interface Selector {
  readonly equal: Labels;
  readonly expressions: readonly LabelRequirement[];
}

interface LabelRequirement {
  readonly key: string;
  readonly operator: string | undefined;
  readonly values: readonly string[];
}

export function labelsIn(node: YamlNode | undefined): Labels {
  return new Map(pairsAt(node).map(({ name, value }) => [name, String(scalarAt(value) ?? '')]));
}

/** A selector with `matchLabels` and `matchExpressions`. */
export function labelSelectorIn(node: YamlNode | undefined): Selector {
  const expressions = itemsAt(node, 'matchExpressions').map((expression) => ({
    key: stringAt(expression, 'key') ?? '',
    operator: stringAt(expression, 'operator'),
    values: itemsAt(expression, 'values').map((value) => String(scalarAt(value) ?? '')),
  }));
  return { equal: labelsIn(fieldOf(node, 'matchLabels')), expressions };
}

export function selectorOf(equal: Labels): Selector {
  return { equal, expressions: [] };
}

export function selectsAll({ equal, expressions }: Selector): boolean {
  return equal.size === 0 && expressions.length === 0;
}

export function selects({ equal, expressions }: Selector, labels: Labels): boolean {
  for (const [key, value] of equal) if (labels.get(key) !== value) return false;
  return expressions.every(({ key, operator, values }) => {
    const value = labels.get(key);
    const isAmong = value !== undefined && values.includes(value);
    if (operator === 'In' || operator === 'NotIn') return isAmong === (operator === 'In');
    return operator === (value === undefined ? 'DoesNotExist' : 'Exists');
  });
}
