import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json';
import type { Host } from '../base/host';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import { defineCommands, type Run } from './arguments';
import { invocationIn } from './invocation';
import { Status } from './status';
import { processTerminal, type Terminal } from './terminal';

interface Surroundings {
  /** By default this process. */
  readonly terminal?: Terminal;
  /** By default this machine. */
  readonly host?: Host;
  startServer(): void;
}

/** Runs one command, and gives its exit status. Whatever goes wrong is one line on standard error. */
export async function runCommandLine(args: readonly string[], surroundings: Surroundings): Promise<Status> {
  const { terminal = processTerminal() } = surroundings;
  let status: Status = Status.clean;
  const run: Run =
    (command) =>
    async (...given) => {
      status = await command(invocationIn(terminal, surroundings.host), ...given);
    };
  try {
    await defineCommands(programOn(terminal), run, surroundings.startServer).parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Status.clean : Status.trouble;
    if (terminal.environment.MERGELINT_DEBUG && !(error instanceof UsageError)) throw error;
    // The message of an unforeseen error could hold the user's values.
    const { name, code } = error as NodeJS.ErrnoException;
    const unforeseen = `Stopped by an unexpected error (${code ?? name}). Set MERGELINT_DEBUG=1 to see where.`;
    terminal.warn(`mergelint: ${error instanceof UsageError ? printable(error.message) : unforeseen}\n`);
    return Status.trouble;
  }
}

function programOn(terminal: Terminal): Command {
  const asOneLine = (error: string): string =>
    printable(
      error
        .trim()
        .replace(/^error: /, '')
        .replaceAll('\n', ' '),
    );
  return new Command('mergelint')
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: terminal.print,
      writeErr: terminal.warn,
      outputError: (error, write) => write(`mergelint: ${asOneLine(error)}\n`),
    });
}
