import { spend } from '../go/budget';
import { isTrue } from '../go/value';
import { additionsOf } from './built-lists';
import { noteUse, type TermContext } from './calls';
import { NOTHING, type Call, type Choice, type TermGuard, type Setting, type Term } from './terms';
import type { World } from './world';

/** A line that a template prints under some values. */
export interface Line {
  readonly column: number;
  /** Outermost first. */
  readonly guards: readonly TermGuard[];
  /** Tells the places of the templates apart. */
  readonly place: string;
  readonly fragments: Fragment[];
  /** Set where it stands for the lines of a value that is empty so far, such as `extraEnv`. */
  readonly block?: Setting;
}

export interface Fragment {
  /** A term is computed only if the line turns out to hold a key. */
  readonly content: string | Term;
  readonly guards: readonly TermGuard[];
}

interface LinePosition {
  readonly guards: readonly TermGuard[];
  /** What `indent` and `nindent` put before each line. */
  readonly margin: number;
}

/** What these print is, near enough, their last argument. */
const TRANSPARENT = new Set(['quote', 'squote', 'toString', 'required', 'trimSuffix', 'trimPrefix', 'trimAll']);
const OPENS_BLOCK_SCALAR = /(^|[:-] +)[|>][-+\d]* *\r?$/;
const EMPTY_YAML = /^\s*(\[\]|\{\}|null|""|)\s*$/;

/** The lines of all branches of a template, less comments and the text of block scalars. */
export function collectLines(reading: TermContext, template: Term): Line[] {
  const writer = new LineWriter(reading);
  writer.print(template, { guards: [], margin: 0 });
  return writer.lines;
}

/** The settings that a term is made from, and that have no value yet. */
export function emptySettingsIn(world: World, term: Term): Setting[] {
  const reached = new Set([term]);
  for (const each of reached) {
    spend(1);
    if (each.kind === 'choice') reached.add(world.sideOf(each));
    if (each.kind === 'call') each.args.forEach((argument) => reached.add(argument));
    if (each.kind === 'fields') each.fields.forEach((field) => reached.add(field));
  }
  return [...reached]
    .filter((each) => each.kind === 'setting')
    .filter(({ path }) => path.length > 0 && !isTrue(world.at(path)));
}

class LineWriter {
  readonly lines: Line[] = [];
  /** Undefined while the present line is blank. */
  private line: Line | undefined;
  private column = 0;
  private place = '';
  private isTrimming = false;
  /** Lines that start further right than this are inside a block scalar. */
  private scalarColumn = Infinity;

  constructor(private readonly reading: TermContext) {}

  print(term: Term, position: LinePosition): void {
    spend(1);
    if (term.kind === 'silent' || term === NOTHING) return;
    if (term.kind === 'literal') this.write(term.text, position, term.place);
    else if (term.kind === 'sequence') for (const part of term.parts) this.print(part, position);
    else if (term.kind === 'choice') this.printBothSides(term, position);
    else if (term.kind !== 'call' || !this.printCall(term, position)) this.printValue(term, position);
  }

  private printBothSides(choice: Choice, { guards, margin }: LinePosition): void {
    const { line, column, isTrimming } = this;
    this.print(choice.ifTrue, { guards: [...guards, { choice, side: true }], margin });
    if (choice.ifFalse === NOTHING) return;
    [this.line, this.column, this.isTrimming] = [line, column, isTrimming];
    this.print(choice.ifFalse, { guards: [...guards, { choice, side: false }], margin });
  }

  /** False for a call that can only be printed as a value. */
  private printCall({ name, args, body }: Call, position: LinePosition): boolean {
    const subject = args.at(-1) ?? NOTHING;
    const additions = name === 'toYaml' ? additionsOf(subject) : undefined;
    if (additions) this.print(additions, position);
    else if (name === 'toYaml' && subject.kind === 'call' && subject.name === 'fromYaml')
      this.print(subject.args[0] ?? NOTHING, position);
    else if (name === 'indent' || name === 'nindent') {
      const width = Number(this.reading.start.textOf(args[0] ?? NOTHING)) || 0;
      if (name === 'nindent') this.write('\n', position, this.place);
      if (!this.isTrimming) this.column += width;
      this.print(subject, { ...position, margin: position.margin + width });
    } else if (name === 'trim') {
      this.isTrimming = true;
      this.print(subject, position);
      this.isTrimming = false;
    } else if (TRANSPARENT.has(name)) this.print(subject, position);
    else if (name === 'tpl' && args[0]?.kind === 'call' && args[0].body) this.print(args[0], position);
    else if (body && !this.isInValue()) this.print(body(), position);
    else return false;
    return true;
  }

  private isInValue(): boolean {
    const last = this.line?.fragments.at(-1)?.content;
    return this.line ? typeof last === 'string' && /[ "'/-]$/.test(last) : this.column > this.scalarColumn;
  }

  private printValue(term: Term, position: LinePosition): void {
    const { guards } = position;
    if (this.line) return void this.line.fragments.push({ content: term, guards });
    if (this.column > this.scalarColumn) return;
    const { start } = this.reading;
    for (const block of emptySettingsIn(start, term)) {
      if (position.margin > 0) noteUse(this.reading, 'nindent', [block]);
      this.lines.push({ column: this.column, guards, place: this.place, fragments: [], block });
    }
    const text = start.textOf(term);
    if (!EMPTY_YAML.test(text)) this.write(text, position, `${this.place}+`);
  }

  private write(text: string, { guards, margin }: LinePosition, place: string): void {
    const pieces = (this.isTrimming ? text.trimStart() : text).split('\n');
    spend(pieces.length);
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) [this.line, this.column] = [undefined, margin];
      const content = this.line ? piece : piece.trimStart();
      this.column += piece.length - content.length;
      if (content === '') continue;
      this.isTrimming = false;
      this.line ??= this.startLine(content, guards, `${place}:${index}`);
      this.line.fragments.push({ content, guards });
      if (this.line.column <= this.scalarColumn && OPENS_BLOCK_SCALAR.test(content))
        this.scalarColumn = this.line.column + (content.startsWith('- ') && content.includes(':') ? 2 : 0);
    }
    this.place = place || `${this.place}+`;
  }

  private startLine(content: string, guards: readonly TermGuard[], place: string): Line {
    const line = { column: this.column, guards, place, fragments: [] };
    if (this.column > this.scalarColumn || content.startsWith('#')) return line;
    this.scalarColumn = Infinity;
    this.lines.push(line);
    return line;
  }
}
