import { Command, CommanderError, Option } from 'commander';
import { version } from '../../../package.json';
import { SEVERITIES } from '../text/codes';
import type { Host } from '../text/host';
import { UsageError } from '../text/problem';
import { printable } from '../text/quote';
import type { Invocation } from './invocation';
import { Status } from './status';
import type { Terminal } from './terminal';

export interface Surroundings {
  readonly terminal: Terminal;
  /** By default this machine. */
  readonly host?: Host;
  startServer(): Promise<void>;
}

/** Runs one command, and gives its exit status. Whatever goes wrong is one line on standard error. */
export async function runCommandLine(args: readonly string[], surroundings: Surroundings): Promise<Status> {
  const { terminal } = surroundings;
  let status: Status = Status.clean;
  const run: Run =
    (load) =>
    async (...given) => {
      const [command, { invocationIn }] = await Promise.all([load(), import('./invocation')]);
      status = await command.default(invocationIn(terminal, surroundings.host), ...given);
    };
  try {
    await defineProgram(surroundings, run).parseAsync(args, { from: 'user' });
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

/** Makes an action of a command's module, which is loaded only if it runs. */
type Run = <Given extends unknown[]>(
  load: () => Promise<{ default(invocation: Invocation, ...given: Given): Promise<Status> }>,
) => (...given: Given) => Promise<void>;

const METHODS = ['client-side', 'server-side', 'replace'];

function defineProgram({ terminal, startServer }: Surroundings, run: Run): Command {
  const program = new Command('mergelint')
    .description('Finds, explains and fixes merge-key collisions in Kubernetes manifests, charts and overlays.')
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: terminal.print,
      writeErr: terminal.warn,
      outputError: (text, write) =>
        write(
          `mergelint: ${printable(
            text
              .trim()
              .replace(/^error: /, '')
              .replaceAll('\n', ' '),
          )}\n`,
        ),
    })
    .addHelpText(
      'after',
      examples('check .', 'fix --unsafe --diff deploy/', 'predict old.yaml new.yaml', 'explain duplicate-env') +
        '\n\nExit status: 0 clean, 1 findings, 2 bad usage or broken input.',
    );

  withValues(program.command('check'))
    .description('find collisions in manifests, charts and overlays')
    .argument('[paths...]', 'files and folders, or - for standard input (default: .)')
    .addOption(deployOption('how you deploy (default: the setting, else all three)'))
    .addOption(deployedWithOption())
    .addOption(sinceOption('also predict the deploy of what has changed since this revision'))
    .addOption(formatOption('json'))
    .addOption(
      new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
        .choices([...SEVERITIES, 'never'])
        .default('warning'),
    )
    .option('--strict', 'exit with 2 also for what is only out of reach')
    .addHelpText(
      'after',
      examples(
        'check .',
        'check charts/api -f values-prod.yaml --deploy server-side',
        'check --since origin/main --format github',
      ) + '\n  helm get manifest api | mergelint check -',
    )
    .action(run(() => import('./commands/check')));

  program
    .command('lsp')
    .description('run the language server')
    .option('--stdio', 'talk over standard input and output, the only transport')
    .addOption(new Option('--clientProcessId <id>').hideHelp())
    .action(startServer);
  return program;
}

function withValues(command: Command): Command {
  const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];
  return command
    .option('-f, --values <file>', 'a values file for the chart; may be repeated', collect)
    .option('--set <key=value>', "a value for the chart, as for Helm's --set; may be repeated", collect);
}

function deployOption(description: string): Option {
  return new Option('--deploy <method>', description).choices(METHODS);
}

function deployedWithOption(): Option {
  const description = 'how the running version was deployed, where that differs';
  return new Option('--deployed-with <method>', description).choices([...METHODS, 'create']);
}

function sinceOption(description: string): Option {
  return new Option('--since <git-ref>', description);
}

function formatOption(...others: readonly string[]): Option {
  return new Option('--format <format>', 'the form of the output').choices(['text', ...others]).default('text');
}

function examples(...commands: readonly string[]): string {
  return `\nExamples:\n${commands.map((command) => `  mergelint ${command}`).join('\n')}`;
}
