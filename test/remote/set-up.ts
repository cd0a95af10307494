import { project } from '../cli/run';
import { makeFolder } from '../support/folder';
import { hostWithCache } from '../support/remote';
import { serveSources } from '../support/sources';

/** A repository, a server with these sources, and a command line that keeps its cache between runs. */
export async function setUp(sources, filesFor, helmFolder = makeFolder()) {
  const server = await serveSources(sources);
  const files = project(filesFor(server));
  const cache = makeFolder();
  const run = (command, options = {}) => files.run(command, { host: hostWithCache(cache, helmFolder), ...options });
  const fetch = (flags = '') => run(`fetch --allow-host ${server.host} ${flags}`.trim());
  const check = async (flags = '') => (await run(`check --format json ${flags}`.trim())).json();
  return { ...files, server, run, fetch, check };
}
