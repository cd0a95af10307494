import type { Network } from '../../base/network';
import { askGitHelper, askRegistryHelper, findRegistryFiles } from './credential-helpers';
import { withGit } from './git';
import { send } from './http';
import { findRoute } from './route';
import { openScratch } from './scratch';
import { storeText, storeTree } from './store';

export function createNetwork(cacheFolder: string): Network {
  const withScratch = openScratch(cacheFolder);
  return {
    findRoute: (url) => findRoute(url, process.env),
    send,
    withGit: (relay, signal, work) => withScratch((scratch) => withGit(scratch, relay, signal, work)),
    registryFiles: findRegistryFiles(),
    askRegistryHelper,
    askGitHelper,
    storeTree: (folder, tree) => withScratch((scratch) => storeTree(scratch, folder, tree)),
    storeText: (file, text) => withScratch((scratch) => storeText(scratch, file, text)),
  };
}
