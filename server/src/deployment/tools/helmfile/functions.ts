import { basename, join, resolve } from 'pathe';
import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import {
  any,
  fixed,
  string,
  text,
  variadic,
  type Engine,
  type TemplateFunction,
} from '../../../helm/functions/signature';
import { FUNCTIONS } from '../../../helm/functions/table';
import { Failure } from '../../../helm/go/failure';
import { Dict, dictOf, isTrue, List, stringList, Struct, Text, type Value } from '../../../helm/go/value';
import { toYaml } from '../../../helm/go/yaml';
import type { TemplateRunner } from '../../../helm/standalone';
import { joinTexts } from '../../../helm/trace/source';
import { mayHoldResources } from '../../../kube/manifest';
import { claimFile, isInRepository, readText, type Scope } from './scope';
import type { HiddenValue } from './unknowns';
import { parseYaml, toValue } from './yaml';

/** The run of one of helmfile's templates. */
export interface HelmfileEngine extends Engine, Pick<TemplateRunner, 'runNested'> {
  readonly scope: Scope;
  /** Where the paths that it reads count from. */
  readonly folder: string;
  /** Whether it has decided something by a hidden value. */
  readonly hasGuessed: boolean;
  /** The problem of a hidden value that the running action makes. `cause` is a clause. */
  describeGap(cause: string): Problem;
}

const run = (engine: Engine): HelmfileEngine => engine as HelmfileEngine;
const EMPTY = new Text('');

function hide(engine: Engine, name: string, cause: string): HiddenValue {
  return run(engine).scope.unknowns.unique(name, run(engine).describeGap(cause));
}

function hideVariable(engine: Engine, name: string, guess: Text | 'set'): HiddenValue {
  const gap = run(engine).describeGap('mergelint reads no environment variables');
  return run(engine).scope.unknowns.named(`env.${name}`, gap, guess);
}

const neverRun = (name: string, cause = `mergelint never runs \`${name}\``): TemplateFunction =>
  variadic([any], any, (_first, _rest, engine) => hide(engine, name, cause));

/** A function of a path, which looks at nothing outside the repository. */
function onPath(read: (scope: Scope, path: string, written: string) => Value | boolean): TemplateFunction {
  return fixed([string], (written, engine) => {
    const { scope, folder } = run(engine);
    const path = resolve(folder, written);
    if (isInRepository(scope.context, path)) return read(scope, path, written);
    return hide(engine, 'file', 'mergelint reads no file outside this repository');
  });
}

function readFile(scope: Scope, file: string, written: string): Text {
  if (scope.context.files.kind(file) !== 'file')
    throw new Failure(`the file ${quoted(written)} is not in this repository`, 'required');
  const content = readText(scope, file);
  // A manifest may also be deployed as it is.
  if (!mayHoldResources(content.value) || content.value.includes('{{')) claimFile(scope, file);
  return content;
}

function listEntries({ context: { files } }: Scope, folder: string, written: string): [string, boolean][] {
  if (files.kind(folder) !== 'folder')
    throw new Failure(`the folder ${quoted(written)} is not in this repository`, 'required');
  return files.list(folder).map((name) => [name, files.kind(join(folder, name)) === 'folder']);
}

/** The value at a dotted path. With no default, a missing key is an error. */
function get(engine: Engine, path: string, holder: Value, fallback: Value): Value {
  const { scope } = run(engine);
  let value = holder;
  for (const name of path === '' ? [] : path.split('.')) {
    const hidden = scope.unknowns.recognize(value);
    if (hidden && fallback === undefined) return scope.unknowns.unique(`${hidden.name}.${name}`, hidden.gap);
    hidden?.onGuess();
    if (hidden) return fallback;
    const map = value instanceof Struct ? value.fields : value;
    if (!(map instanceof Dict)) throw new Failure('a part of the path is not a map');
    if (!map.entries.has(name)) {
      if (fallback !== undefined) return fallback;
      if (scope.unreadValues) return scope.unknowns.unique(`values.${name}`, scope.unreadValues);
      throw new Failure('a key of the path is missing, and no default is given', 'required');
    }
    value = map.get(name);
  }
  return value;
}

function setValueAtPath(path: Text, value: Value, root: Value): Value {
  const names = path.value.split('.');
  const holder = names.slice(0, -1).reduce((map, name) => (map instanceof Dict ? map.get(name) : undefined), root);
  if (!(holder instanceof Dict)) throw new Failure('a part of the path is not a map');
  holder.set(new Text(names.at(-1)!, path.source), value);
  return root;
}

/** The definitions of `_*.tpl` files in a template's folder can be included. */
export function listHelperFiles({ context }: Scope, folder: string): string[] {
  return context.files
    .list(folder)
    .map((name) => join(folder, name))
    .filter((file) => /^_.*\.tpl$/.test(basename(file)) && isInRepository(context, file));
}

const helmFunction = (name: string): TemplateFunction => FUNCTIONS.get(name)!;

const OWN_FUNCTIONS: Record<string, TemplateFunction> = {
  env: fixed([string], (name, engine) => hideVariable(engine, name, EMPTY)),
  requiredEnv: fixed([string], (name, engine) => hideVariable(engine, name, 'set')),
  expandenv: fixed([text], (template, engine) =>
    template.value.includes('$') ? hide(engine, 'expandenv', 'mergelint reads no environment variables') : template,
  ),
  exec: neverRun('exec'),
  envExec: neverRun('envExec'),
  fetchSecretValue: neverRun('secret', 'mergelint opens no secrets'),
  getHostByName: neverRun('address', 'mergelint asks no name server'),
  // What refers to a secret becomes a stand-in once it is among a release's values.
  expandSecretRefs: fixed([any], (values) => values),
  readFile: onPath(readFile),
  isFile: onPath(({ context }, path) => context.files.kind(path) === 'file'),
  isDir: onPath(({ context }, path) => context.files.kind(path) === 'folder'),
  readDir: onPath((scope, path, written) =>
    stringList(listEntries(scope, path, written).flatMap(([name, isDir]) => (isDir ? [] : join(written, name)))),
  ),
  readDirEntries: onPath(
    (scope, path, written) =>
      new List(
        listEntries(scope, path, written).map(
          ([Name, IsDir]) => new Struct({ name: 'fs.DirEntry' }, dictOf({ Name, IsDir })),
        ),
      ),
  ),
  get: variadic([string, any], any, (path, second, rest, engine) => {
    if (rest.length > 1) throw new Failure('a path, a default and a map are all that it takes');
    return rest.length > 0 ? get(engine, path, rest[0], second) : get(engine, path, second, undefined);
  }),
  getOrNil: fixed([string, any], (path, holder, engine) => get(engine, path, holder, null)),
  sprigGet: helmFunction('get'),
  setValueAtPath: fixed([text, any, any], setValueAtPath),
  toYaml: fixed([any], (value) => joinTexts([toYaml(value, 'pretty'), new Text('\n')])),
  fromYaml: fixed([text], (yaml, engine) => {
    const [first] = parseYaml(run(engine).scope, yaml, 'rendered');
    return first ? toValue(run(engine).scope, yaml, first) : null;
  }),
  fromJson(args, engine) {
    try {
      return helmFunction('mustFromJson')(args, engine);
    } catch (error) {
      if (error instanceof Failure && error.kind === 'error' && args[0] instanceof Text) return null;
      throw error;
    }
  },
  tpl: fixed([text, any], (template, dot, engine) => run(engine).runNested(template, dot)),
  // A refusal that only a guess has led to says nothing about the real run.
  fail: (args, engine) => (run(engine).hasGuessed ? EMPTY : helmFunction('fail')(args, engine)),
  default: variadic([any], any, (fallback, [given], engine) => {
    const hidden = run(engine).scope.unknowns.recognize(given);
    if (!hidden) return isTrue(given) ? given : fallback;
    // A default for a variable says that the helmfile is meant to run without it.
    if (hidden.guess === undefined || hidden.guess === 'set' || isTrue(hidden.guess)) return given;
    run(engine).scope.unknowns.onGuess(hidden.gap);
    return fallback;
  }),
};

const ONLY_IN_HELM = /^(lookup|from(Json|Yaml)Array|toYamlPretty|mustToYaml|\w+Toml)$/;

/** These only pass a value on, or look at it themselves. */
const KEEPS_STAND_INS =
  /^(quote|squote|print|printf|println|cat|toString|toYaml|to(Pretty|Raw)?Json|n?indent|trim|list|dict|append|prepend|include|tpl|required|fail|default|get|getOrNil|setValueAtPath|exec|envExec|not)$/;

/** What is computed from a hidden value is hidden too. */
function overHiddenValues(name: string, call: TemplateFunction): TemplateFunction {
  if (KEEPS_STAND_INS.test(name)) return call;
  return (args, engine) => {
    const { unknowns } = run(engine).scope;
    const hidden = args.map((argument) => unknowns.recognize(argument));
    const first = hidden.find(Boolean);
    const isText = /^from(Yaml|Json)$/.test(name) && first?.value !== (args[0] as Text | undefined)?.value;
    if (!first || isText || (name === 'set' && !hidden[0])) return call(args, engine);
    const attempt = (replace: (each: HiddenValue) => Value): Value => {
      try {
        const replaced = args.map((argument, index) => (hidden[index] ? replace(hidden[index]) : argument));
        return call(replaced, engine);
      } catch (error) {
        if (error instanceof Failure && error.kind !== 'limit') return undefined;
        throw error;
      }
    };
    // The known part of a merge can still be checked.
    const merged = /merge/i.test(name) ? attempt(() => new Dict()) : undefined;
    if (merged) first.onGuess();
    if (merged) return merged;
    const canGuess = !/^(read|is[FD])/.test(name) && hidden.every((each) => !each || typeof each.guess === 'object');
    const guess = canGuess ? attempt((each) => each.guess as Value) : undefined;
    // A cluster's version is taken for a recent one.
    const recent = name === 'semverCompare' ? attempt(() => new Text('999.0.0')) : undefined;
    return unknowns.unique(`${first.name}.${name}`, first.gap, guess ?? recent);
  };
}

/** Sprig, and what helmfile adds to it or changes in it. */
export const HELMFILE_FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  [...[...FUNCTIONS].filter(([name]) => !ONLY_IN_HELM.test(name)), ...Object.entries(OWN_FUNCTIONS)].map(
    ([name, call]) => [name, overHiddenValues(name, call)],
  ),
);
