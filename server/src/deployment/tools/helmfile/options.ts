import type { Problem } from '../../../base/problem';
import type { Value } from '../../../helm/go/value';
import type { DeployMethod } from '../../../kube/deploy';
import { dictIn, itemsIn } from '../value-fields';
import type { Release } from './release';
import { flagIn, placeIn, writtenText } from './scope';

function listFlags({ state }: Release): Value[] {
  return ['args', 'syncArgs'].flatMap((name) => itemsIn(state, 'helmDefaults', name));
}

/** Helm replaces objects only client-side, and forces conflicts only server-side. Otherwise no file shows the method. */
export function readMethod(release: Release): DeployMethod | undefined {
  const { fields, state } = release;
  const flags = listFlags(release)
    .map((flag) => writtenText(flag))
    .join(' ');
  const hasFlag = (pattern: string): boolean => new RegExp(`(^| )--${pattern}( |$)`).test(flags);
  const isOn = (name: string): boolean => flagIn(fields, name) ?? flagIn(state, 'helmDefaults', name) ?? false;
  if (hasFlag('server-side[= ]true') || hasFlag('force-conflicts(=true)?') || isOn('forceConflicts'))
    return 'server-side';
  if (hasFlag('force(-replace)?(=true)?') || isOn('force')) return 'replace';
  return hasFlag('server-side[= ]false') ? 'client-side' : undefined;
}

/** What changes a release's objects, and is not applied here. */
export function findUnappliedOptions(release: Release): Problem[] {
  const { scope, fields, state } = release;
  const gap = (value: Value, need: Problem['need'], reason: string): Problem => ({
    at: placeIn(scope, value),
    kind: 'out-of-reach',
    need,
    reason,
  });
  const flags = listFlags(release);
  const renderers = [fields, dictIn(state, 'helmDefaults')].map((holder) => holder.get('postRenderer'));
  const pipe = 'To check the result, pipe `helmfile template` to `mergelint check -`.';
  return [
    ...flags
      .filter((flag) => /(^| )(-f|--values|--set)\b/.test(writtenText(flag)))
      .map((flag) =>
        gap(flag, 'values', "This flag gives Helm values, and was not applied. Move them to the release's own fields."),
      ),
    ...[
      ...renderers.filter((each) => writtenText(each)),
      ...flags.filter((flag) => /--post-renderer\b/.test(writtenText(flag))),
    ]
      .slice(0, 1)
      .map((each) => gap(each, 'transform', `mergelint runs no post-renderer. ${pipe}`)),
    ...[...itemsIn(fields, 'hooks'), ...itemsIn(state, 'hooks')]
      .filter((hook) =>
        itemsIn(hook, 'events').some((event) => /^(prepare|preapply|presync)$/.test(writtenText(event))),
      )
      .slice(0, 1)
      .map((hook) =>
        gap(hook, 'values', 'mergelint runs no hook. If this one changes neither chart nor values, silence this line.'),
      ),
    ...itemsIn(fields, 'dependencies').map((each) =>
      gap(each, 'chart', `This chart, which helmfile adds to the release, was not rendered. ${pipe}`),
    ),
  ];
}
