/** Prints a generated table with one sorted line for each entry of a Map, so that its diffs can be read. */
export function printTable(sections: Record<string, unknown>): void {
  const line = ([name, value]: [string, unknown]): string => `${JSON.stringify(name)}: ${print(value)}`;
  const print = (value: unknown): string =>
    value instanceof Map ? `{\n${[...value].map(line).sort().join(',\n')}\n}` : JSON.stringify(value);
  console.log(`{\n${Object.entries(sections).map(line).join(',\n')}\n}`);
}
