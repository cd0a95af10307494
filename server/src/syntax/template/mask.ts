const ACTION = /\{\{(?:-?\s*\/\*[^]*?\*\/\s*-?|(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`])*?)\}\}/g;

export function maskActions(text: string): string {
  const blanked = text.replace(ACTION, (action) => action.replace(/[^\r\n]/g, '\0'));
  return blanked.replace(/[^\r\n]+/g, (line) => line.replaceAll('\0', /^[\0\s]*$/.test(line) ? ' ' : 'x'));
}
