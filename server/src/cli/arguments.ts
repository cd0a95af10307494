import { InvalidArgumentError, Option, type Command } from 'commander';
import { SEVERITIES } from '../base/codes';
import type { Shard } from '../workspace/shard';
import { audit } from './commands/audit';
import { check } from './commands/check';
import { explain } from './commands/explain';
import { fetch } from './commands/fetch';
import { fix } from './commands/fix';
import { list } from './commands/list';
import { predict } from './commands/predict';
import { render } from './commands/render';
import type { Invocation } from './invocation';
import type { Status } from './status';

/** Makes commander's action of a command. */
export type Run = <Given extends unknown[]>(
  command: (invocation: Invocation, ...given: Given) => Promise<Status>,
) => (...given: Given) => Promise<void>;

const METHODS = ['client-side', 'server-side', 'replace'];

export function defineCommands(program: Command, run: Run, startServer: () => void): Command {
  program
    .description('Finds, explains and fixes merge-key collisions in Kubernetes manifests, charts and overlays.')
    .addHelpText(
      'after',
      examples(
        'mergelint check',
        'mergelint list',
        'mergelint fetch',
        'mergelint audit',
        'mergelint fix --unsafe --diff deploy/',
        'mergelint predict old.yaml new.yaml',
        'mergelint explain duplicate-env',
      ) + '\n\nExit status: 0 clean, 1 findings, 2 bad usage or broken input.',
    );

  withNetworkOptions(
    withCheckOptions(program.command('check')).option(
      '--fetch',
      'first download the remote charts and bases, as fetch does',
    ),
  )
    .description('find collisions in manifests, charts and overlays')
    .argument('[paths...]', 'files and folders, or - for standard input (default: .)')
    .addOption(formatOption('json', 'sarif', 'github', 'junit'))
    .addOption(
      new Option('--write-accepted <file>', "record today's findings, so that only new ones fail").conflicts(
        'accepted',
      ),
    )
    .addOption(
      new Option('--shard <i/n>', 'check only part I of N of the deployments, as one job of a CI matrix')
        .argParser(parseShard)
        .conflicts('writeAccepted'),
    )
    .addOption(noCacheOption())
    .addHelpText(
      'after',
      examples(
        'mergelint check',
        'mergelint check charts/api -f values-prod.yaml --deploy server-side',
        'mergelint check --fetch --since origin/main --format github',
        'mergelint check --cluster --context prod clusters/prod',
        'helm get all api | mergelint check -',
      ),
    )
    .action(run(check));

  program
    .command('audit')
    .description('say which releases and objects of a cluster server-side apply will refuse; it only reads')
    .addOption(contextOption())
    .option('-n, --namespace <namespace>', 'read only this namespace; may be repeated (default: all)', collect)
    .addOption(deployOption('the method for which findings are graded').default('server-side'))
    .addOption(formatOption('json', 'sarif', 'github', 'junit'))
    .addOption(failOnOption())
    .addOption(strictOption())
    .addHelpText('after', examples('mergelint audit', 'mergelint audit --context prod -n shop --format json'))
    .action(run(audit));

  program
    .command('list')
    .description('show what is deployed, and how much of it can be checked')
    .argument('[paths...]', 'files and folders (default: .)')
    .addOption(formatOption('json'))
    .addOption(noCacheOption())
    .addHelpText('after', examples('mergelint list', 'mergelint list clusters/prod --format json'))
    .action(run(list));

  withNetworkOptions(program.command('fetch'))
    .description('download the remote charts and bases that are deployed, for the other commands to use offline')
    .argument('[paths...]', 'files and folders (default: .)')
    .option('--since <git-ref>', 'also download what was deployed at this revision')
    .addHelpText(
      'after',
      examples(
        'mergelint fetch',
        'mergelint fetch --since origin/main --allow-host charts.internal',
        'mergelint fetch --mirror oci://ghcr.io=oci://registry.internal/ghcr',
      ),
    )
    .action(run(fetch));

  withCheckOptions(program.command('fix'))
    .description('apply the fixes that need no choice')
    .argument('[paths...]', 'files and folders (default: .)')
    .option('--unsafe', 'also apply fixes that need a rollout step')
    .option('--diff', 'print a diff, and write nothing')
    .addHelpText('after', examples('mergelint fix --unsafe --diff', 'mergelint fix --deploy server-side deploy/'))
    .action(run(fix));

  withRelease(withValues(program.command('predict')))
    .description('say what deploying one version over another will store')
    .argument('<before>', 'what is deployed: a file, folder or chart, live objects, or - for standard input')
    .argument('<after>', 'what is to be deployed')
    .addOption(deployOption('how you deploy (default: the setting, else as a live BEFORE tells, else client-side)'))
    .addOption(deployedWithOption())
    .option('--force-conflicts', 'server-side apply takes over the fields of other managers')
    .addOption(noCacheOption())
    .addOption(formatOption('json'))
    .addOption(strictOption())
    .addHelpText(
      'after',
      examples(
        'mergelint predict old.yaml new.yaml',
        'git show HEAD:api.yaml | mergelint predict - api.yaml',
        'kubectl get deploy/api -o yaml --show-managed-fields | mergelint predict - api.yaml',
        'helm get manifest api | mergelint predict - charts/api --release api -f values-prod.yaml',
      ),
    )
    .action(run(predict));

  withRelease(withValues(program.command('render')))
    .description('print a chart as `helm template` does, or one deployment')
    .argument('[path]', "a chart's folder or archive; with --deployment, where to look (default: .)")
    .addOption(
      new Option('--deployment <id>', 'the id or name of a deployment that `list` shows').conflicts([
        'values',
        'set',
        'release',
        'namespace',
        'kubeVersion',
        'apiVersions',
      ]),
    )
    .option('--kube-version <version>', 'the Kubernetes version that the chart sees')
    .option('--api-versions <versions>', 'more API versions for the chart to see; may be repeated', collect)
    .addHelpText(
      'after',
      examples('mergelint render charts/api -f values-prod.yaml --release api', 'mergelint render --deployment api'),
    )
    .action(run(render));

  program
    .command('explain')
    .description('explain a rule, or an error of kubectl, Helm, Argo CD or Flux')
    .argument('[text...]', 'a rule code, a pasted error, or - for standard input (default: list the rules)')
    // A pasted error may name flags.
    .allowUnknownOption()
    .addHelpText(
      'after',
      examples(
        'mergelint explain duplicate-env',
        `mergelint explain 'ports[1].name: Duplicate value: "http"'`,
        'kubectl apply -f api.yaml 2>&1 | mergelint explain -',
      ),
    )
    .action(run(explain));

  program
    .command('lsp')
    .description('run the language server')
    .option('--stdio', 'talk over standard input and output, the only transport')
    .addOption(new Option('--clientProcessId <id>').hideHelp())
    .action(() => startServer());
  return program;
}

function withCheckOptions(command: Command): Command {
  return withValues(command)
    .addOption(deployOption('how you deploy (default: the setting, else all three)'))
    .addOption(deployedWithOption())
    .option('--since <git-ref>', 'take this revision as deployed, and predict the deploy of what has changed')
    .addOption(new Option('--cluster', 'take what runs as deployed, reading it through kubectl').conflicts('since'))
    .addOption(contextOption())
    .addOption(failOnOption())
    .addOption(strictOption())
    .option('--force-exclude', 'apply the `exclude` setting also to the paths named here')
    .option('--accepted <file>', 'leave out the findings in this file (default: the setting)')
    .option('--no-accepted', 'leave out no accepted findings');
}

function withNetworkOptions(command: Command): Command {
  return command
    .option('--allow-host <host[:port]>', 'also contact this private or loopback host; may be repeated', collect)
    .option('--only-allowed-hosts', 'contact no host but the allowed ones and the mirrors')
    .option('--mirror <from=to>', 'download what starts with one URL from another; may be repeated', collect);
}

function withValues(command: Command): Command {
  return command
    .option('-f, --values <file>', 'a values file for the chart; may be repeated', collect)
    .option('--set <key=value>', "a value for the chart, as for Helm's --set; may be repeated", collect);
}

function withRelease(command: Command): Command {
  return command
    .option('--release <name>', "the chart's release name")
    .option('-n, --namespace <namespace>', "the release's namespace");
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function parseShard(value: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(value)?.map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Write I/N, with I from 1 to N, such as 2/4.');
  return { index, count };
}

function deployOption(description: string): Option {
  return new Option('--deploy <method>', description).choices(METHODS);
}

function deployedWithOption(): Option {
  const description = 'how the running version was deployed, where that differs';
  return new Option('--deployed-with <method>', description).choices([...METHODS, 'create']);
}

function contextOption(): Option {
  return new Option('--context <name>', "kubectl's context to read (default: the current one)");
}

function failOnOption(): Option {
  return new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
    .choices([...SEVERITIES, 'never'])
    .default('warning');
}

function noCacheOption(): Option {
  return new Option('--no-cache', 'use no results of earlier runs, and keep none');
}

function strictOption(): Option {
  return new Option('--strict', 'exit with 2 unless everything was checked');
}

function formatOption(...others: readonly string[]): Option {
  return new Option('--format <format>', 'the form of the output').choices(['text', ...others]).default('text');
}

function examples(...commands: readonly string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;
}
