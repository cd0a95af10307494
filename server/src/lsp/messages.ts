import { MessageType, ShowMessageNotification, type Connection } from 'vscode-languageserver';

/** A notice that asks for no answer. */
export function tell(connection: Connection, type: 'Info' | 'Warning', message: string): void {
  void connection.sendNotification(ShowMessageNotification.type, {
    type: MessageType[type],
    message: withoutLinks(message),
  });
}

/** VS Code turns `[text](target)` in a notification into a link, even one that runs a command. */
export function withoutLinks(message: string): string {
  return message.replaceAll('](', '] (');
}

/** Only the error's kind and place: its message could hold the user's values. */
export function logFault(connection: Connection, error: unknown): void {
  const { name, message, stack = '' } = error instanceof Error ? error : new Error();
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/^ +at .*/gm) ?? [];
  connection.console.error([`Internal ${name}. Please report this.`, ...frames].join('\n'));
}
