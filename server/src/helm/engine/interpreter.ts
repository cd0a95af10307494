import { createHash } from 'node:crypto';
import type { YamlDocument } from '../../syntax/yaml/parse';
import { LIMITS } from '../../base/limits';
import type { HelmCache } from '../cache';
import { replaced } from '../functions/strings';
import { spend, spendOnText } from '../go/budget';
import { Failure } from '../go/failure';
import { Text, type Dict, type Value } from '../go/value';
import { TextBuilder, type Read, type TemplateSite } from '../trace/source';
import { NO_VALUE, type CompiledTemplate } from './compile';
import type { Code, RenderState } from './frame';

/** A failure, and the action at which it happened. */
export interface Incident {
  readonly failure: Failure;
  readonly site: TemplateSite | undefined;
}

interface NamedTemplate {
  readonly code: Code;
  readonly template: Text;
  readonly isFile: boolean;
}

const EMPTY = new Text('');

/** Runs the templates of one render, which share their definitions. */
export class Interpreter implements RenderState {
  site: TemplateSite | undefined;
  callee: string | undefined;
  reads: Read[] | undefined;
  /** What a lenient render went on past. */
  readonly assumptions: Incident[] = [];
  /** The failures of included files that a lenient render took to be empty. */
  readonly skipped: Incident[] = [];

  /** The chart's definitions, and then those of each `tpl` that is running. */
  private readonly namespaces = [new Map<string, NamedTemplate>()];
  private depth = 0;
  private serial = 0;
  private seed = { name: '', draws: 0 };

  constructor(
    private readonly cache: Pick<HelmCache, 'compile' | 'documents'>,
    private readonly mode: 'strict' | 'lenient',
  ) {}

  /** Makes a file and its definitions known. Of two with one name, the later wins. Returns its syntax error. */
  add(name: string, template: Text): Incident | undefined {
    const compiled = this.cache.compile(template.value);
    this.define(compiled, template);
    this.namespaces[0]?.set(name, { code: compiled.code, template, isFile: true });
    const { fault } = compiled;
    return fault && { failure: new Failure(fault.message, 'syntax'), site: { template, span: fault } };
  }

  /** The output of a file that was added, or what stopped it. */
  render(name: string, dot: Dict): Text | Incident {
    this.reset(name);
    try {
      return replaced(this.include(name, dot), NO_VALUE.value, EMPTY);
    } catch (error) {
      return { failure: this.failureOf(error), site: this.site };
    }
  }

  /** Forgets what the last file, or its failure, left behind. */
  reset(name: string): void {
    this.site = undefined;
    this.callee = undefined;
    this.reads = undefined;
    this.depth = 0;
    this.namespaces.length = 1;
    this.seed = { name, draws: 0 };
  }

  include(name: string, dot: Value): Text {
    const named = this.find(name);
    if (!named) throw new Failure(`no template is named ${this.describeName(name)}`, 'undefined-template');
    const mayFail = named.isFile && this.depth > 0 && this.mode === 'lenient';
    return mayFail ? this.executeOrSkip(named, dot) : this.execute(named.code, named.template, dot);
  }

  tpl(template: Text, dot: Dict): Text {
    if (!template.value.includes('{{')) return replaced(template, NO_VALUE.value, EMPTY);
    spend(template.value.length / 8);
    const compiled = this.cache.compile(template.value);

    const hasDefinitions = compiled.definitions.length > 0;
    if (hasDefinitions) this.namespaces.push(new Map());
    this.define(compiled, template);
    const output = this.execute(compiled.code, template, dot);
    if (hasDefinitions) this.namespaces.pop();
    return replaced(output, NO_VALUE.value, EMPTY);
  }

  parseYaml(text: string): YamlDocument {
    return this.cache.documents.parse(text);
  }

  assume(failure: Failure): void {
    if (this.mode === 'strict') throw failure;
    spend(100);
    this.assumptions.push({ failure, site: this.site });
  }

  nextSerial(): number {
    return ++this.serial;
  }

  /** Seeded for each file, so that an edit of one leaves the output of the others as it was. */
  randomBytes(count: number): Buffer {
    spendOnText(count + 100);
    return createHash('shake128', { outputLength: count }).update(`${this.seed.name} ${this.seed.draws++}`).digest();
  }

  private find(name: string): NamedTemplate | undefined {
    return this.namespaces.findLast((namespace) => namespace.has(name))?.get(name);
  }

  private define({ definitions }: CompiledTemplate, template: Text): void {
    for (const { name, code, isBlank } of definitions) {
      if (!isBlank || !this.find(name)) this.namespaces.at(-1)?.set(name, { code, template, isFile: false });
    }
  }

  /** A name that the template does not spell out may have been made from a secret. */
  private describeName(name: string): string {
    return this.site?.template.value.includes(name) ? `\`${name}\`` : 'as this action asks';
  }

  private execute(code: Code, template: Text, dot: Value): Text {
    if (++this.depth > LIMITS.includeDepth) throw tooDeep();
    spend(2);
    const { site } = this;
    const out = new TextBuilder();
    this.callee = undefined;
    code({ run: this, template, variables: [dot], out, guard: undefined }, dot);
    this.site = site;
    this.depth--;
    return out.build();
  }

  /** Workloads include other files for their checksum. A fault in such a file must not hide the workload. */
  private executeOrSkip({ code, template }: NamedTemplate, dot: Value): Text {
    const { site, reads, depth } = this;
    const namespaces = this.namespaces.length;
    try {
      return this.execute(code, template, dot);
    } catch (error) {
      if (!(error instanceof Failure) || error.kind === 'limit') throw error;
      spend(100);
      this.skipped.push({ failure: this.failureOf(error), site: this.site });
      this.site = site;
      this.reads = reads;
      this.depth = depth;
      this.namespaces.length = namespaces;
      return EMPTY;
    }
  }

  protected failureOf(error: unknown): Failure {
    // Deep blocks inside a deep recursion can fill the stack before the count reaches the limit.
    if (error instanceof RangeError) return this.depth > 20 ? tooDeep() : new Failure('a value is out of range');
    if (!(error instanceof Failure)) throw error;
    return error.kind === 'error' && this.callee ? new Failure(`in \`${this.callee}\`, ${error.message}`) : error;
  }
}

function tooDeep(): Failure {
  return new Failure(
    `templates include each other deeper than the limit of ${LIMITS.includeDepth.toLocaleString('en')} levels`,
    'limit',
  );
}
