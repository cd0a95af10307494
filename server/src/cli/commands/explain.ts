import { explain as explained, rulesAsMarkdown } from '../../rules/explain/explain';
import { decodeText } from '../../base/encoding';
import { UsageError } from '../../base/problem';
import { quoted } from '../../base/quote';
import { markdownOnScreen } from '../formats/markdown';
import { STANDARD_INPUT_ARGUMENT, type Invocation } from '../invocation';
import { Status } from '../status';

export async function explain({ terminal }: Invocation, words: string[]): Promise<Status> {
  const given = words.join(' ');
  const isPiped = given === STANDARD_INPUT_ARGUMENT || (given === '' && !terminal.isInteractive);
  const text = (isPiped ? decodeText(await terminal.read()) : given).trim();
  const markdown = text === '' ? rulesAsMarkdown() : explained(text)?.markdown;
  if (markdown === undefined) {
    throw new UsageError(
      /^[a-z-]+$/.test(text)
        ? `${quoted(text)} is not a rule. \`mergelint explain\` lists them.`
        : 'This is not an error about merge keys that mergelint knows. Paste the whole message, between single quotes.',
    );
  }
  const width = terminal.screenWidth;
  terminal.print(width === undefined ? markdown : markdownOnScreen(terminal.colors, width, markdown));
  return Status.clean;
}
