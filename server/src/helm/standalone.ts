import { LRUCache } from 'lru-cache';
import type { DocumentCache } from '../syntax/yaml/documents';
import { compileTemplate, type CompiledTemplate } from './engine/compile';
import type { Dialect } from './engine/frame';
import { Interpreter, type Incident } from './engine/interpreter';
import type { Text, Value } from './go/value';

export type { Dialect, Incident };

const MOST_CHARACTERS = 4_000_000;

const compiledByDialect = new WeakMap<Dialect, LRUCache<string, CompiledTemplate>>();

/** Runs Go templates outside a chart, for a tool with functions of its own. Use it inside `withBudget`. */
export class TemplateRunner extends Interpreter {
  private templateCount = 0;

  constructor(dialect: Dialect, documents: DocumentCache) {
    super({ compile: (text) => compile(dialect, text), documents }, 'strict');
  }

  /** The output of a template, or what stopped it. Unlike in Helm, a nil prints as `<no value>`. */
  run(template: Text, dot: Value): Text | Incident {
    this.reset('');
    try {
      return this.runNested(template, dot);
    } catch (error) {
      return { failure: this.failureOf(error), site: this.site };
    }
  }

  /** As `run`, for a function that is given a template. Throws `Failure`. */
  runNested(template: Text, dot: Value): Text {
    if (!template.value.includes('{{')) return template;
    const name = `\0${this.templateCount++}`;
    this.add(name, template);
    return this.include(name, dot);
  }
}

function compile(dialect: Dialect, text: string): CompiledTemplate {
  const known =
    compiledByDialect.get(dialect) ??
    new LRUCache({ maxSize: MOST_CHARACTERS, sizeCalculation: (_, key) => key.length + 500 });
  compiledByDialect.set(dialect, known);
  const compiled = known.get(text) ?? compileTemplate(text, undefined, dialect);
  known.set(text, compiled);
  return compiled;
}
