import type { SourceSpan } from '../../../../base/span';
import { holdsUnknown } from '../../../../base/unknown';
import { spend } from '../../../../helm/go/budget';
import { toPlainData } from '../../../../helm/go/data';
import { Dict, dictOf, isNil, isScalar, List, Text, type Value } from '../../../../helm/go/value';
import type { RemoteUse } from '../../../../remote/source';
import type { Context } from '../../../context';
import { dictIn, findPlace, itemsIn, textIn } from '../../value-fields';
import { generateFromGit } from './git-generator';
import { lookUp, mergeElements, mergeParameters, type Element } from './parameters';
import { maySelect } from './selector';
import { OUTSIDE_KINDS, standInElement } from './stand-ins';
import type { Templates } from './templates';

const KINDS = ['list', 'git', 'matrix', 'merge', ...OUTSIDE_KINDS];

/** The generators that one entry of `generators` names. That is nearly always one. */
export function listKinds(entry: Value): string[] {
  return KINDS.filter((kind) => entry instanceof Dict && entry.get(kind) instanceof Dict);
}

/** Runs the generators of one ApplicationSet. Its methods throw `Stop`, `Failure` and `UnreadableFile`. */
export class Generators {
  /** The repositories that were met so far. */
  readonly remotes: RemoteUse[] = [];

  constructor(
    private readonly context: Context,
    private readonly templates: Templates,
    private readonly fallback: SourceSpan,
  ) {}

  /** The elements of one entry of `generators` that its selector keeps. In a matrix, `outer` fills the entry in. */
  run(entry: Value, outer?: Dict, kind = listKinds(entry)[0]): Element[] {
    if (kind === undefined) {
      const [first] = dictIn(entry).entries.values();
      throw this.templates.refuse(first?.key, 'no generator that mergelint knows is named. Check the spelling');
    }
    const selector = dictIn(entry, 'selector');
    return this.generate(kind, dictIn(entry, kind), outer).filter(({ parameters }) => maySelect(selector, parameters));
  }

  private generate(kind: string, written: Dict, outer: Dict | undefined): Element[] {
    spend(10);
    if (kind === 'matrix') return this.multiply(written, outer);
    if (kind === 'merge') return this.merge(written, outer);
    const fields = written.clone();
    for (const name of ['values', 'template']) fields.entries.delete(name);
    const generator = outer ? dictIn(this.templates.fill(fields, outer)) : fields;
    if (kind === 'list') return this.readList(generator);
    const at = findPlace(generator) ?? this.fallback;
    if (kind !== 'git') return [this.withValues(written, standInElement(kind, generator, at), outer)];
    const { elements, remotes } = generateFromGit(this.context, this.templates, generator, at);
    this.remotes.push(...remotes);
    return elements.map((element) => this.withValues(written, element, outer));
  }

  private readList(list: Dict): Element[] {
    const [written, yaml] = [list.get('elements'), list.get('elementsYaml')];
    const lists = [written, yaml instanceof Text ? this.templates.parse(yaml) : yaml].filter((each) => !isNil(each));
    return lists.flatMap((each) => {
      const items = each instanceof List ? each.items : [undefined];
      if (items.every((item) => item instanceof Dict))
        return items.map((parameters) => ({ parameters, gaps: [], files: [] }));
      throw this.templates.refuse(each, 'the elements of this generator are not a list of mappings');
    });
  }

  /** A generator's `values` are templates too, which see its other parameters. */
  private withValues(generator: Dict, element: Element, outer = new Dict()): Element {
    const written = dictIn(generator, 'values');
    if (written.entries.size === 0) return element;
    const values = dictOf({ values: this.templates.fill(written, mergeParameters(element.parameters, outer)) });
    const parameters = element.parameters.clone();
    if (this.templates.isGo) parameters.entries.delete('values');
    return { ...element, parameters: mergeParameters(parameters, values) };
  }

  /** The second generator sees each element of the first, and loses to it. */
  private multiply(matrix: Dict, around: Dict | undefined): Element[] {
    const generators = itemsIn(matrix, 'generators');
    const [first, second] = generators;
    if (generators.length !== 2) throw this.templates.refuse(matrix, 'a matrix needs exactly two generators');
    return this.run(first, around).flatMap((outer) =>
      this.run(second, mergeParameters(outer.parameters, around ?? new Dict())).map((inner) => {
        if (!this.templates.isGo && disagree(outer.parameters, inner.parameters)) {
          const cause = 'both generators of this matrix give one parameter. Rename it, or set `pathParamPrefix`';
          throw this.templates.refuse(matrix, cause);
        }
        return mergeElements(inner, outer);
      }),
    );
  }

  /** Later generators change the elements of the first. One that may or may not match gives an element of its own. */
  private merge(merge: Dict, outer: Dict | undefined): Element[] {
    const names = itemsIn(merge, 'mergeKeys').map((name) => textIn(name));
    const generators = itemsIn(merge, 'generators');
    if (generators.length < 2 || names.length === 0) {
      throw this.templates.refuse(merge, 'a merge needs `mergeKeys`, and two generators or more');
    }
    const [bases = [], ...layers] = generators.map((generator) => {
      const keyed = this.run(generator, outer).map((element) => ({ element, key: this.keyOf(element, names) }));
      const known = keyed.map(({ key }) => key.join()).filter((key) => !holdsUnknown(key));
      if (new Set(known).size === known.length) return keyed;
      throw this.templates.refuse(merge, 'two elements of one generator have the same values for `mergeKeys`');
    });
    return bases.flatMap(({ element: base, key }) => {
      const candidates = layers.flat().filter((other) => {
        spend(1 / 8);
        return other.key.every((part, index) => part === key[index] || holdsUnknown(part + key[index]));
      });
      const doubtful = candidates.filter((other) => holdsUnknown(other.key.join() + key.join()));
      const combine = (chosen?: (typeof candidates)[number]): Element =>
        candidates
          .filter((other) => other === chosen || !doubtful.includes(other))
          .reduce((merged, { element }) => mergeElements(merged, element), base);
      const certain = combine();
      const gaps = [...certain.gaps, ...doubtful.flatMap(({ element }) => element.gaps)];
      return [{ ...certain, gaps }, ...doubtful.map(combine)];
    });
  }

  /** With Go templates, only a key of the top level counts. */
  private keyOf({ parameters }: Element, names: readonly string[]): string[] {
    return names.map((name) =>
      JSON.stringify(toPlainData((this.templates.isGo ? parameters.get(name) : lookUp(parameters, name)) ?? null)),
    );
  }
}

/** Whether two elements are known to have different values for one parameter. */
function disagree(a: Value, b: Value): boolean {
  if (isScalar(a) && isScalar(b)) return String(a.value) !== String(b.value) && !holdsUnknown(`${a.value}${b.value}`);
  if (!(a instanceof Dict && b instanceof Dict)) return false;
  return [...a.entries].some(([name, { value }]) => disagree(value, b.entries.get(name)?.value));
}
