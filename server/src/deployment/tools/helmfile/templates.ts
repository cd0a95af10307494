import type { Problem } from '../../../base/problem';
import { startOfFile, type SourceSpan } from '../../../base/span';
import { deepCopy } from '../../../helm/go/data';
import { Dict, dictOf, Struct, Text, type Value } from '../../../helm/go/value';
import { TemplateRunner, type Dialect, type Incident } from '../../../helm/standalone';
import { Stop } from '../../../helm/stop';
import { TextBuilder, type TemplateSite } from '../../../helm/trace/source';
import { HELMFILE_FUNCTIONS, listHelperFiles, type HelmfileEngine } from './functions';
import { readText, stopAt, type Scope } from './scope';
import { placeInText } from './yaml';

/** What a template's dot is made of. */
export interface TemplateData {
  readonly environment: string;
  readonly kubeContext: string;
  /** Without the defaults of the helmfile's `values`. */
  readonly environmentValues: Dict;
  readonly values: Dict;
  readonly namespace?: string;
  readonly release?: Dict;
}

/** Where a template went by a value that is not known. */
export interface Guess {
  readonly gap: Problem;
  /** In the output, where no more than what is printed there depends on it. */
  readonly offset?: number;
}

const DIALECT: Dialect = {
  functions: HELMFILE_FUNCTIONS,
  refusesMissingKeys: true,
  standInForField(owner, name, engine) {
    const { unknowns, unreadValues } = (engine as HelmfileEngine).scope;
    const hidden = unknowns.recognize(owner);
    if (hidden) return unknowns.unique(`${hidden.name}.${name}`, hidden.gap);
    const mayHaveIt = unreadValues && (owner === null || owner instanceof Dict);
    return mayHaveIt ? unknowns.unique(`values.${name}`, unreadValues) : undefined;
  },
};

class Runner extends TemplateRunner implements HelmfileEngine {
  readonly guesses: { gap: Problem; site: TemplateSite | undefined }[] = [];
  private hasHelpers = false;

  constructor(
    readonly scope: Scope,
    readonly folder: string,
  ) {
    super(DIALECT, scope.context.documents);
  }

  get hasGuessed(): boolean {
    return this.guesses.length > 0;
  }

  describeGap(cause: string): Problem {
    const reason = `A stand-in or a default took the place of this value, since ${cause}. If no list entry depends on it, silence this line.`;
    return { at: this.placeOf(this.site), kind: 'out-of-reach', need: 'values', reason };
  }

  placeOf(site: TemplateSite | undefined): SourceSpan {
    return site ? placeInText(this.scope, site.template, site.span) : startOfFile(this.scope.file);
  }

  override include(name: string, dot: Value): Text {
    if (!name.startsWith('\0') && !this.hasHelpers) {
      this.hasHelpers = true;
      for (const file of listHelperFiles(this.scope, this.folder)) {
        const fault = this.add(file, readText(this.scope, file));
        if (fault) throw new Stop(describeIncident(this, fault));
      }
    }
    return super.include(name, dot);
  }
}

/** Throws `Stop` and `UnreadableFile`. */
export function renderWithGuesses(
  scope: Scope,
  template: Text,
  data: TemplateData,
  folder: string,
): { output: Text; guesses: Guess[] } {
  if (!template.value.includes('{{')) return { output: template, guesses: [] };
  const runner = new Runner(scope, folder);
  scope.unknowns.onGuess = (gap) => runner.guesses.push({ gap, site: runner.site });
  const output = runner.run(template, createDot(data, MAY_CHANGE_VALUES.test(template.value)));
  scope.unknowns.onGuess = () => undefined;
  if (!(output instanceof Text)) {
    const problem = describeIncident(runner, output);
    if (output.failure.kind === 'syntax') throw new Stop(problem);
    scope.problems.push(...new Set(runner.guesses.map(({ gap }) => gap)));
    throw stopAt(scope, problem);
  }
  const parts = runner.hasGuessed && output.source?.kind === 'joined' ? output.source.parts : [];
  const offsets = new Map(parts.map(({ action, at }) => [action, at]));
  const guesses = runner.guesses.map(({ gap, site }): Guess => ({ gap, offset: site && offsets.get(site) }));
  return withoutHiddenLines(scope, output, guesses);
}

/** As `renderWithGuesses`, where all of the scope depends on the output. */
export function render(scope: Scope, template: Text, data: TemplateData, folder: string): Text {
  const { output, guesses } = renderWithGuesses(scope, template, data, folder);
  scope.problems.push(...new Set(guesses.map(({ gap }) => gap)));
  return output;
}

const MAY_CHANGE_VALUES = /\b(set|unset|setValueAtPath|(must)?merge(Overwrite)?|include|template|tpl)\b/i;

/** Copying large values for each string of each release would take longer than rendering it. */
function createDot(data: TemplateData, needsCopy: boolean): Struct {
  const { environment, kubeContext, namespace, release } = data;
  const [values, environmentValues] = [data.values, data.environmentValues].map((each) =>
    needsCopy ? deepCopy(each) : each,
  );
  const struct = (name: string, fields: Dict): Struct => new Struct({ name }, fields);
  const fields = { Name: environment, KubeContext: kubeContext, Values: environmentValues };
  const common = { Environment: struct('Environment', dictOf(fields)), Namespace: namespace ?? '' };
  const ofRelease = release && { Release: struct('Release', release), Chart: '', KubeContext: kubeContext };
  return struct('TemplateData', dictOf({ ...common, ...ofRelease, Values: values, StateValues: values }));
}

function describeIncident(runner: Runner, { failure: { kind, message }, site }: Incident): Problem {
  const at = runner.placeOf(site);
  if (kind === 'syntax') return { at, kind: 'broken', reason: `The template has a syntax error: ${message}.` };
  if (kind === 'limit')
    return { at, kind: 'broken', isLimit: true, reason: `Rendering stopped here, since ${message}.` };
  // A flag such as `--state-values-set`, or a hook, may supply what is missing.
  if (kind === 'required' || kind === 'refusal' || message.includes('has no key')) {
    const reason = `helmfile stops here unless it is given more than the repository holds: ${message}. Correct the template, or the environment's values.`;
    return { at, kind: 'out-of-reach', need: 'values', reason };
  }
  return {
    at,
    kind: 'broken',
    reason: `This does not render: ${message}. Correct the template, or the values that it reads.`,
  };
}

/** A hidden value on a line of its own may be any YAML, so the rest is read without it. */
function withoutHiddenLines({ unknowns }: Scope, output: Text, guesses: Guess[]): { output: Text; guesses: Guess[] } {
  if (unknowns.findIn(output.value).length === 0) return { output, guesses };
  const builder = new TextBuilder();
  let copied = 0;
  for (const { 0: line, index } of output.value.matchAll(/^.+$/gm)) {
    const [hidden] = unknowns.findIn(line);
    if (hidden?.value !== line.trim()) continue;
    builder.addSlice(output, copied, index);
    builder.addPlain(' '.repeat(line.length));
    copied = index + line.length;
    guesses.push({ gap: hidden.gap, offset: index });
  }
  builder.addSlice(output, copied, output.value.length);
  return { output: builder.build(), guesses };
}
