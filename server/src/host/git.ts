import { decodeText } from '../base/encoding';
import type { ProgramResult } from '../base/host';
import { runProcess } from './process';

const ENVIRONMENT = {
  // A partial clone would fetch what it lacks. An older git knows only the second of these.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  // `git status` would take the index lock from the user's own git.
  GIT_OPTIONAL_LOCKS: '0',
  MERGELINT_EMPTY: '',
};

const NO_PROGRAMS = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'log.showSignature=false', 'diff.submodule=short'];

/** The settings of the drivers that attributes can name. git has no switch for all of them. */
const DRIVER_SETTINGS = String.raw`^(filter\..*\.(clean|smudge|process|required)|diff\.(.*\.(textconv|command)|external))$`;

/** Runs git on a repository, with every program that its configuration or attributes name turned off. */
export async function runGit(
  args: readonly string[],
  folder: string,
  input?: string,
): Promise<ProgramResult | undefined> {
  const options = { checked: folder, environment: ENVIRONMENT };
  const common = ['-C', folder, ...NO_PROGRAMS.flatMap((setting) => ['-c', setting])];
  const drivers = await runProcess(
    'git',
    [...common, 'config', '-z', '--name-only', '--get-regexp', DRIVER_SETTINGS],
    options,
  );
  // Status 1 says that there are none.
  if (!drivers || drivers.isOverdue || drivers.status > 1) return drivers;
  const names = decodeText(drivers.stdout).split('\0').slice(0, -1);
  // No argument can spell a name that is not UTF-8, so its driver would stay on.
  if (names.some((name) => name.includes('\uFFFD'))) {
    return { status: 128, stdout: new Uint8Array(), stderr: "a driver's name in git's configuration is not UTF-8" };
  }
  return runProcess('git', [...common, ...names.flatMap(emptySetting), ...args], { ...options, input });
}

/** `-c` cuts at the first `=`, and `--config-env` needs git 2.31. */
function emptySetting(name: string): string[] {
  return name.includes('=') ? [`--config-env=${name}=MERGELINT_EMPTY`] : ['-c', `${name}=`];
}
