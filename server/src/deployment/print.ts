import { printManifests } from '../helm/render';
import { addCommonMetadata } from './common-metadata';
import type { Declaration } from './deployment';
import type { Rendering } from './rendering';

/** The objects of a deployment, as its tool would print them. */
export function printObjects(deployment: Declaration, renderings: readonly Rendering[]): string {
  return addCommonMetadata(deployment, renderings.map(print).join(''));
}

function print({ from, resources }: Rendering): string {
  if (from.kind === 'values' || resources.length === 0) return '';
  if (from.kind === 'chart')
    return from.patched ? `---\n${from.patched.text}` : printManifests(from.render.documents).text;
  const texts =
    from.kind === 'overlay' ? [from.text ?? ''] : new Set(resources.map(({ source }) => source.document.text));
  return [...texts].map((text) => `${text.startsWith('---') ? '' : '---\n'}${text.replace(/[^\n]$/, '$&\n')}`).join('');
}
