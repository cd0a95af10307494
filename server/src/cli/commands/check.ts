import type { Report } from '../../service/check';
import { selectionOf, type Invocation, type SelectionFlags } from '../invocation';
import { withProgress } from '../progress';
import { statusOf, type Status, type Threshold } from '../status';

type Format = (invocation: Invocation, report: Report) => string | Promise<string>;

const FORMATS = {
  text: async () => (await import('../formats/text')).reportAsText,
  json: async () => (await import('../formats/json')).reportAsJson,
} satisfies Record<string, () => Promise<Format>>;

interface CheckFlags extends SelectionFlags, Threshold {
  readonly format: keyof typeof FORMATS;
}

export default async function check(invocation: Invocation, paths: string[], flags: CheckFlags): Promise<Status> {
  const { terminal, service } = invocation;
  const selection = await selectionOf(terminal, paths, flags);
  const report = await withProgress(terminal, 'Checking', (onProgress) => service.check(selection, onProgress));
  const format = await FORMATS[flags.format]();
  terminal.print(await format(invocation, report));
  return statusOf(report, flags);
}
