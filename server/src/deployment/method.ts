import type { Resource } from '../kube/resource';
import { settingsFor } from '../settings/settings-in-force';
import type { Context } from './context';
import type { Declaration, DeclaredDeploy } from './deployment';
import type { Rendering } from './rendering';
import { ADAPTERS } from './tools/registry';

/** How each object of a rendering is deployed. Flags win, then what a GitOps object states, then the settings. */
export function resolveDeploy(
  context: Context,
  deployment: Declaration,
  rendering: Rendering,
): (resource: Resource, isInstall?: boolean) => DeclaredDeploy {
  const { flags } = context;
  const settings = settingsFor(context, rendering.file);
  const { from } = rendering;
  const kubeVersion = (from.kind === 'chart' ? from.request : settings.helm)?.kubeVersion;
  return (resource, isInstall) => {
    const { method, installMethod, isForced, ...deployer } = statedDeploy(deployment, rendering, resource);
    const usual = (isInstall ? installMethod : undefined) ?? method ?? settings.deploy;
    return {
      ...deployer,
      method: flags.method ?? (isForced && usual === 'client-side' ? 'replace' : usual),
      deployedWith: flags.deployedWith ?? settings.deployedWith,
      kubeVersion,
    };
  };
}

/** What the declaration and the object itself say. */
export function statedDeploy({ deploy }: Declaration, { from }: Rendering, resource: Resource): Declaration['deploy'] {
  const isHelms = from.kind === 'values' || resource.source.template !== undefined;
  const stated = deploy.tool === undefined && isHelms ? { ...deploy, tool: 'helm' as const } : deploy;
  return ADAPTERS.reduce((current, adapter) => adapter.overrideDeploy?.(resource, current) ?? current, stated);
}
