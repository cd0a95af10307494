/** Zero-based, with columns in UTF-16 code units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export class LineIndex {
  private readonly starts: number[] = [0];

  constructor(readonly text: string) {
    const plain = text.replace(/\r(?!\n)/g, '\n');
    for (let end = plain.indexOf('\n'); end >= 0; end = plain.indexOf('\n', end + 1)) this.starts.push(end + 1);
  }

  get lineCount(): number {
    return this.starts.length;
  }

  positionAt(offset: number): Position {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.lineStart(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, character: offset - this.lineStart(low) };
  }

  offsetAt({ line, character }: Position): number {
    return this.lineStart(line) + Math.min(character, this.lineText(line).length);
  }

  lineStart(line: number): number {
    return this.starts[line] ?? this.text.length;
  }

  /** Without its line break. */
  lineText(line: number): string {
    return this.text.slice(this.lineStart(line), this.lineStart(line + 1)).replace(/\r?\n$|\r$/, '');
  }
}
