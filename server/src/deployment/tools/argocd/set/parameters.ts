import type { Problem } from '../../../../base/problem';
import { unknownValue } from '../../../../base/unknown';
import { spend } from '../../../../helm/go/budget';
import { childOf, Dict, List, Unknown, type Value } from '../../../../helm/go/value';
import type { RemoteUse } from '../../../../remote/source';

/** What a generator gives for one Application. */
export interface Element {
  readonly parameters: Dict;
  /** Why it only stands for the real ones. */
  readonly gaps: readonly Problem[];
  /** The files that it was read from. */
  readonly files: readonly string[];
}

export interface Generated {
  readonly elements: readonly Element[];
  readonly remotes: readonly RemoteUse[];
}

/** A map that may have any other key too, such as the labels of a cluster. */
export class OpenDict extends Dict {
  constructor(
    readonly name: string,
    known = new Dict(),
  ) {
    super(new Map(known.entries));
  }

  override get(key: string): Value {
    return this.entries.has(key) ? super.get(key) : standIn(`${this.name}.${key}`, 'optional');
  }

  override clone(): Dict {
    return new OpenDict(this.name, this);
  }
}

/** A condition takes an optional value for unset, so that it lets in nothing which the real value might not. */
export function standIn(name: string, presence: 'set' | 'optional'): Unknown {
  return new Unknown(unknownValue(name), presence === 'set', () => undefined);
}

export function standInBelow(owner: Unknown, key: string): Unknown {
  return standIn(`${owner.value.slice('${'.length, -'}'.length)}.${key}`, 'optional');
}

/** Each is named after its generator. A template may have changed its case. */
export const STAND_IN = /\$\{(?:clusters|clusterDecisionResource|git|plugin|pullRequest|scmProvider)\.[^{}\s]+\}/gi;

/** The value of a flattened name such as `a.b.0`. A key may itself hold dots. */
export function lookUp(holder: Value, name: string): Value {
  if (holder instanceof Dict && holder.entries.has(name)) return holder.get(name);
  for (const { index } of name.matchAll(/\./g)) {
    spend(1 + index / 32);
    const key = name.slice(0, index);
    const inner = holder instanceof Dict ? holder.entries.get(key)?.value : childOf(holder, key);
    const found = inner instanceof Dict || inner instanceof List ? lookUp(inner, name.slice(index + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return childOf(holder, name);
}

/** Maps merge, and anything else of `upper` replaces. */
export function mergeParameters(lower: Dict, upper: Dict): Dict {
  spend(1 + lower.entries.size + upper.entries.size);
  const merged = upper instanceof OpenDict ? new OpenDict(upper.name, lower) : lower.clone();
  for (const { key, value } of upper.entries.values()) {
    const below = lower.entries.get(key.value)?.value;
    merged.set(key, below instanceof Dict && value instanceof Dict ? mergeParameters(below, value) : value);
  }
  return merged;
}

export function mergeElements(lower: Element, upper: Element): Element {
  return {
    parameters: mergeParameters(lower.parameters, upper.parameters),
    gaps: [...lower.gaps, ...upper.gaps],
    files: [...lower.files, ...upper.files],
  };
}
