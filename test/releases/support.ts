import { relative } from 'pathe';

/** Values that collide in `envChart`, on line 3. */
export const COLLIDING = 'env:\n  - { name: B }\n  - { name: A }\n';
export const HARMLESS = 'env:\n  - { name: B }\n';

/** Each deployment of a project as `id state`. */
export async function listed(files, selection = {}) {
  return (await files.check(selection)).deployments.map(({ id, state }) => `${id} ${state}`);
}

export async function reasons(files) {
  return (await files.check()).deployments.flatMap(({ gap }) => gap?.reason ?? []);
}

/** The values files that a chart is rendered with, where nothing names them. */
export async function inferredValues(files) {
  const { checked } = await files.check();
  return checked.flatMap(({ item: { task, deployment } }) =>
    task === 'check' && deployment.source.isPairedByKeys ? relative(files.root, deployment.declaredAt.file) : [],
  );
}
