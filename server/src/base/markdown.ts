/** A message as Markdown. Only its code spans are markup, so a user's text can make no link, image or table cell. */
export function messageAsMarkdown(message: string): string {
  const parts = message.split('`');
  const isCode = (index: number): boolean => index % 2 === 1 && index < parts.length - 1;
  return parts
    .map((part, index) =>
      isCode(index) ? `\`${part}\`` : part.replace(/[\\*_[\]<>|#~&!$@]|:(?=\/\/)|(?<=www)\./g, '\\$&'),
    )
    .join('');
}
