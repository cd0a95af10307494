import module from 'node:module';

// Node 22 and later keep the compiled code for the next start.
(module as { enableCompileCache?(): void }).enableCompileCache?.();

async function startServer(): Promise<void> {
  (await import('./lsp/server')).startServer();
}

async function runCommand(args: readonly string[]): Promise<void> {
  const { runCommandLine } = await import('./cli/program');
  // Setting the code, rather than exiting, lets a pipe take all of the output.
  process.exitCode = await runCommandLine(args, { startServer });
}

const args = process.argv.slice(2);
// What editors send goes straight to the server, which so starts without setting up the command line.
void (/^lsp( --stdio| --clientProcessId=\d+)*$/.test(args.join(' ')) ? startServer() : runCommand(args));
