import { Range, type Location } from 'vscode-languageserver';
import { URI, Utils } from 'vscode-uri';
import type { Editor } from './editor';
import { tell, withoutLinks } from './messages';
import { Method } from './protocol';

const SHOW_ALL = { title: 'Show the Places' };

/** A warning whose lines can be opened: as one list where the client has that, or else each by its own choice. */
export function offerPlaces({ connection, client }: Editor, message: string, places: readonly Location[]): void {
  if (!client.showPlaces && !client.showsDocuments) return tell(connection, 'Warning', message);
  // The edits that come with the warning may shift a column.
  const locations = places.map(({ uri, range: { start } }) => ({
    uri,
    range: Range.create(start.line, 0, start.line, 0),
  }));
  const choices = locations.map(({ uri, range }, index) => ({
    title: `${Utils.basename(URI.parse(uri))}:${range.start.line + 1}`,
    index,
  }));
  const open = async (): Promise<void> => {
    const choice = await connection.window.showWarningMessage<{ title: string; index?: number }>(
      withoutLinks(message),
      ...(client.showPlaces ? [SHOW_ALL] : choices),
    );
    const location = locations[choice?.index ?? choices.findIndex(({ title }) => title === choice?.title)];
    if (choice && client.showPlaces) await connection.sendNotification(Method.showPlaces, { locations });
    else if (location)
      await connection.window.showDocument({ uri: location.uri, selection: location.range, takeFocus: true });
  };
  void open().catch(() => undefined);
}
