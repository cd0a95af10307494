/** Whether a text holds a stand-in, or a variable that another tool has yet to fill in. */
export function hasUnknown(text: string): boolean {
  return text.includes('${');
}
