import { homedir } from 'node:os';
import { join, normalize, resolve } from 'pathe';
import type { HelmFolders } from '../base/host';

type BySystem = Partial<Record<NodeJS.Platform, string>>;

export function findCacheFolder(): string {
  const { MERGELINT_CACHE, LOCALAPPDATA } = process.env;
  return resolve(MERGELINT_CACHE || join(findUserCaches(LOCALAPPDATA), 'mergelint'));
}

export function findHelmFolders(): HelmFolders {
  const { HELM_REPOSITORY_CACHE, HELM_CONTENT_CACHE, HELM_CACHE_HOME, HELM_REPOSITORY_CONFIG, TEMP } = process.env;
  const home = HELM_CACHE_HOME || join(findUserCaches(TEMP), 'helm');
  return {
    repository: normalize(HELM_REPOSITORY_CACHE || join(home, 'repository')),
    content: normalize(HELM_CONTENT_CACHE || join(home, 'content')),
    repositoriesFile: normalize(HELM_REPOSITORY_CONFIG || join(findHelmConfig(), 'repositories.yaml')),
  };
}

export function findHelmConfig(): string {
  const { HELM_CONFIG_HOME, XDG_CONFIG_HOME, APPDATA } = process.env;
  const bySystem: BySystem = { darwin: join(homedir(), 'Library/Preferences'), win32: APPDATA };
  return (
    HELM_CONFIG_HOME || join(XDG_CONFIG_HOME || (bySystem[process.platform] ?? join(homedir(), '.config')), 'helm')
  );
}

function findUserCaches(onWindows: string | undefined): string {
  const bySystem: BySystem = { darwin: join(homedir(), 'Library/Caches'), win32: onWindows };
  return process.env.XDG_CACHE_HOME || (bySystem[process.platform] ?? join(homedir(), '.cache'));
}
