import {
  any,
  boolean,
  fixed,
  integer,
  string,
  variadic,
  type TemplateFunction,
} from '../../../../helm/functions/signature';
import { FUNCTIONS } from '../../../../helm/functions/table';
import { isTrue, Unknown } from '../../../../helm/go/value';
import { STAND_IN } from './parameters';

const ONLY_IN_HELM = /^(include|tpl|required|lookup|getHostByName|fromJsonArray|toYamlPretty|mustToYaml|\w+Toml)$/;

/** Sprig, and what Argo CD adds to it. */
export const ARGO_FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map([
  ...[...FUNCTIONS].filter(([name]) => !ONLY_IN_HELM.test(name)),
  ['normalize', fixed([string], normalizeName)],
  [
    'slugify',
    variadic([], any, (args) => {
      const [length, atWord] = args.slice(0, -1);
      return slugify(string(args.at(-1)), length ? integer(length) : 50, atWord ? boolean(atWord) : true);
    }),
  ],
  // An unknown value stays unknown: its default may never be used.
  [
    'default',
    variadic([any], any, (fallback, [given]) => (given instanceof Unknown || isTrue(given) ? given : fallback)),
  ],
]);

/** A name for DNS. One with a stand-in stays as it is, so that it can still be told from a real one. */
export function normalizeName(name: string): string {
  if (name.match(STAND_IN)) return name;
  const replaced = name.toLowerCase().replace(/[^a-z\d.-]/gu, '-');
  return replaced.slice(0, 253).replace(/^[.-]+|[.-]+$/g, '');
}

function slugify(name: string, length: number, isCutAtWord: boolean): string {
  if (name.match(STAND_IN)) return name;
  const normal = normalizeName(name);
  const slug = (isCutAtWord ? normal : normal.slice(0, length)).replace(/[.-]+/g, '-').replace(/-$/, '');
  if (length <= 0 || slug.length <= length) return slug;
  const lastBreak = slug.lastIndexOf('-', length);
  return slug.slice(0, lastBreak < 0 ? length : lastBreak);
}
