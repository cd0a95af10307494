import * as v from 'valibot';
import { DEPLOY_METHODS } from '../kube/deploy';
import { RULE_CODES, SEVERITIES, type RuleCode } from '../base/codes';
import { quoted } from '../base/quote';

export const SETTINGS_FILE = '.mergelint.yaml';

const described = <Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.OptionalSchema<v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>>, undefined> =>
  v.optional(v.pipe(schema, v.description(text)) as v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>>);

const text = v.pipe(v.string('must be text'), v.nonEmpty('must not be empty'));
const texts = v.array(text, 'must be a list');
const oneOf = <const Option extends string>(options: readonly Option[]): v.GenericSchema<Option> =>
  v.picklist(options, `must be one of ${options.join(', ')}`);

const level = v.optional(oneOf([...SEVERITIES, 'off']));

const byPath = {
  deploy: described(
    oneOf(DEPLOY_METHODS),
    'How you deploy. Messages and severities are then for that method alone. Unset, they cover all three.',
  ),
  deployedWith: described(
    oneOf([...DEPLOY_METHODS, 'create']),
    'How the running version was deployed, where that differs from `deploy`. `create` stands for `kubectl create`.',
  ),
  rules: described(
    v.strictObject(Object.fromEntries(RULE_CODES.map((code) => [code, level])) as Record<RuleCode, typeof level>),
    'A severity, or `off`, for each rule.',
  ),
};

const release = {
  release: described(text, 'The release name to render with.'),
  namespace: described(text, 'The namespace to render with.'),
  kubeVersion: described(text, 'The Kubernetes version that charts see.'),
  apiVersions: described(texts, 'API versions that charts see beside the built-in ones.'),
};

/** What a stack with `each` fills in, for each file that matches. */
export const PLACEHOLDER = /\{(file|dir|dirName|name)\}/g;

const stack = v.strictObject({
  each: described(
    text,
    'A glob. The stack stands for one for each YAML or JSON file that matches, with `{file}`, `{dir}`, `{dirName}` and `{name}` filled in.',
  ),
  chart: v.pipe(
    text,
    v.description(
      "A chart's folder or archive, its `oci://` address, the URL of its archive, or its name in `repository` or in Helm's local cache.",
    ),
  ),
  repository: described(
    v.pipe(text, v.regex(/^(https?|oci):\/\/./, 'must be a URL that starts with https:// or oci://')),
    'The URL of the chart repository or registry that has the chart. `mergelint fetch` downloads it.',
  ),
  version: described(text, "The chart's version, or a range. Unset, the newest."),
  values: described(texts, 'Values files; a later one wins.'),
  set: described(texts, 'Values as for `--set`.'),
  ...release,
});

export const settingsSchema = v.strictObject({
  ...byPath,
  exclude: described(texts, 'Files and folders to leave out, as globs.'),
  overrides: described(
    v.array(v.strictObject({ paths: v.pipe(texts, v.description('Globs.')), ...byPath }), 'must be a list'),
    'Other settings for some paths. A later override wins.',
  ),
  helm: described(v.strictObject(release), 'What charts are rendered with.'),
  stacks: described(v.array(stack, 'must be a list'), 'Charts with the values files that they are deployed with.'),
  charts: described(
    v.record(v.string(), text, 'must be a mapping'),
    "For a chart name or path in a GitOps object, the chart's folder or archive, or its name in Helm's local cache.",
  ),
  crds: described(texts, 'Files and folders with more CRDs than the repository holds.'),
  accepted: described(text, 'The file of findings that are no longer reported, as `--write-accepted` wrote it.'),
});

/** Paths and globs in it count from the folder that it belongs to. */
export type Settings = v.InferOutput<typeof settingsSchema>;
export type Stack = v.InferOutput<typeof stack>;
export type ReleaseSettings = NonNullable<Settings['helm']>;

interface SettingsFault {
  readonly path: readonly (string | number)[];
  /** A sentence. */
  readonly message: string;
}

export function validateSettings(data: unknown): { settings: Settings } | { fault: SettingsFault } {
  const result = v.safeParse(settingsSchema, data, { abortEarly: true });
  if (result.success) return { settings: result.output };
  const [issue] = result.issues;
  const steps = issue.path ?? [];
  // To valibot a list is an object, whose indexes are unknown keys.
  const isList = issue.type === 'strict_object' && issue.expected !== 'Object' && Array.isArray(steps.at(-1)?.input);
  const path = steps.slice(0, isList ? -1 : undefined).map(({ key }) => key as string | number);
  const fault = (cause: string): { fault: SettingsFault } => ({
    fault: { path, message: `${path.length > 0 ? quoted(path.join('.')) : 'The settings'} ${cause}.` },
  });
  // YAML reads a bare `{file}` as a mapping.
  const bare = issue.type === 'string' && `{${Object.keys(issue.input ?? {}).join()}}`.match(PLACEHOLDER);
  if (bare) return fault(`must be text. Put it in quotes, as in \`"${bare[0]}"\``);
  if (issue.type !== 'strict_object') return fault(issue.message);
  if (isList || issue.expected === 'Object') return fault('must be a mapping');
  if (path[0] === 'stacks' && path[2] === 'repo') return fault('is not a setting. Write `repository`');
  return fault(issue.expected === 'never' ? `is not a ${path.at(-2) === 'rules' ? 'rule' : 'setting'}` : 'is missing');
}
