import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { loadBundle } from './host/bundle';

function startServer(): void {
  // V8 would keep 32 MB for new objects, and let the rest grow to four times what is in use. A server runs all day.
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=50');
  loadBundle<typeof import('./lsp/server')>(join(__dirname, 'server.js')).startServer();
}

async function runCommand(args: readonly string[]): Promise<void> {
  const { runCommandLine } = loadBundle<typeof import('./cli/program')>(join(__dirname, 'cli.js'));
  // Setting the code, rather than exiting, lets a pipe take all of the output.
  process.exitCode = await runCommandLine(args, { startServer });
}

const args = process.argv.slice(2);
// What editors send goes straight to the server, which so starts without loading the command line.
if (/^lsp( --stdio| --clientProcessId=\d+)*$/.test(args.join(' '))) startServer();
else void runCommand(args);
