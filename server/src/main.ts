import { runCommandLine } from './cli/program';
import { processTerminal } from './cli/terminal';

async function startServer(): Promise<void> {
  await (await import('./lsp/server')).startServer();
}

// Setting the code, rather than exiting, lets a pipe take all of the output.
void runCommandLine(process.argv.slice(2), { terminal: processTerminal(), startServer }).then((status) => {
  process.exitCode = status;
});
