/** True where one entry of the list cannot have all these fields: a variable and a volume each have one source. */
export function excludeEachOther(listName: string, fields: readonly string[]): boolean {
  if (/volumes$/i.test(listName)) return new Set(fields.filter((name) => name !== 'name')).size > 1;
  return fields.includes('value') && fields.includes('valueFrom');
}
