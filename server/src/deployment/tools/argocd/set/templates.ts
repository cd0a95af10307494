import type { Origin } from '../../../../base/origin';
import { spendOnNode, spendOnText, spendOnYaml } from '../../../../helm/go/budget';
import { fromYamlNode, parsedFrom } from '../../../../helm/go/data';
import { printed } from '../../../../helm/go/format';
import { Dict, isNil, isScalar, List, Text, Unknown, type Value } from '../../../../helm/go/value';
import { TemplateRunner, type Dialect } from '../../../../helm/standalone';
import { broken, Stop } from '../../../../helm/stop';
import { originOfSite } from '../../../../helm/trace/pieces';
import { TextBuilder } from '../../../../helm/trace/source';
import type { DocumentCache } from '../../../../syntax/yaml/documents';
import { findPlace, itemsIn, textIn } from '../../value-fields';
import { ARGO_FUNCTIONS } from './functions';
import { lookUp, OpenDict, standInBelow } from './parameters';

/** By Go's option `missingkey`. With `zero` a missing key has no fields, and by default those are missing too. */
const DIALECTS = {
  error: createDialect(() => false),
  zero: createDialect((owner) => owner instanceof Dict),
  default: createDialect((owner) => owner instanceof Dict || owner === null),
};

function createDialect(forgives: (owner: Value) => boolean): Dialect {
  return {
    functions: ARGO_FUNCTIONS,
    refusesMissingKeys: true,
    standInForField(owner, name) {
      if (owner instanceof Unknown) return standInBelow(owner, name);
      if (owner instanceof OpenDict) return owner.get(name);
      return forgives(owner) ? null : undefined;
    },
  };
}

/** Fills in the strings of one ApplicationSet, in the syntax that it asks for. Its methods throw `Stop` and `Failure`. */
export class Templates {
  private readonly runner: TemplateRunner | undefined;

  constructor(
    private readonly documents: DocumentCache,
    spec: Value,
    /** Where a fault goes that has no place of its own. */
    private readonly fallback: Origin,
  ) {
    const options = itemsIn(spec, 'goTemplateOptions').map((option) => textIn(option).replace('missingkey=', ''));
    const last = options.at(-1);
    const dialect = DIALECTS[last === 'error' || last === 'zero' ? last : 'default'];
    this.runner = textIn(spec, 'goTemplate') === 'true' ? new TemplateRunner(dialect, documents) : undefined;
  }

  get isGo(): boolean {
    return this.runner !== undefined;
  }

  /** Each string is a template of its own, keys too. Argo CD drops the keys whose value is null. */
  fill(value: Value, parameters: Dict, depth = 0): Value {
    spendOnNode(depth);
    if (value instanceof Text) return this.fillText(value, parameters);
    if (value instanceof List) {
      const items = value.items.map((item) => this.fill(item, parameters, depth + 1));
      return new List(items, value.type, value.source);
    }
    if (!(value instanceof Dict)) return value;
    const filled = new Dict(new Map(), value.type, value.source);
    for (const entry of value.entries.values()) {
      if (isNil(entry.value)) continue;
      filled.set(this.fillText(entry.key, parameters), this.fill(entry.value, parameters, depth + 1));
    }
    return filled;
  }

  fillText(template: Text, parameters: Dict): Text {
    const output = this.runner?.run(template, parameters) ?? replaceTags(template, parameters);
    if (output instanceof Text) {
      spendOnText(output.value.length);
      return output;
    }
    if (output.failure.kind === 'limit') throw output.failure;
    const at = (output.site && originOfSite(output.site)) ?? findPlace(template) ?? this.fallback;
    throw broken(at, `No Application was made of this template: ${output.failure.message}.`);
  }

  /** The first document of YAML that is held in a string. */
  parse(text: Text): Value {
    spendOnYaml(text.value);
    for (const { document, start } of this.documents.parseStream(text.value)) {
      const [fault] = document.faults;
      if (fault) {
        const at = originOfSite({ template: text, span: { start: start + fault.start, end: start + fault.start + 1 } });
        const reason = `No Application was made here, since this cannot be read as YAML: ${fault.message}.`;
        throw broken(at ?? findPlace(text) ?? this.fallback, reason);
      }
      if (document.root) return fromYamlNode(document.root, parsedFrom(text, start));
    }
    return undefined;
  }

  /** For a field that Argo CD would refuse, or that only a later version of it knows. */
  refuse(value: Value, cause: string): Stop {
    const reason = `No Application was made here, since ${cause}.`;
    return new Stop({ at: findPlace(value) ?? this.fallback, kind: 'out-of-reach', reason });
  }
}

/** Without `goTemplate`, a tag is a flattened name, and one that names no parameter stays as it is. */
function replaceTags(template: Text, parameters: Dict): Text {
  const text = template.value;
  const out = new TextBuilder();
  let copied = 0;
  for (let start = text.indexOf('{{'), end; start >= 0; start = text.indexOf('{{', end)) {
    end = text.indexOf('}}', start + 2) + 2;
    if (end < 2) break;
    const name = text.slice(start + 2, end - 2).trim();
    const value =
      /^[^\s.$]/.test(name) && !/[\s(]/.test(name) ? lookUp(parameters, name) : parameters.entries.get(name)?.value;
    if (!isScalar(value)) continue;
    out.addSlice(template, copied, start);
    out.add(printed(value), { template, span: { start, end } });
    copied = end;
  }
  if (copied === 0) return template;
  out.addSlice(template, copied, text.length);
  return out.build();
}
