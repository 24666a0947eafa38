import { SecseqError } from '../core/errors.js';
import { LIMITS } from '../wire/reader.js';

/** Cuts text, in chunks of any size, into numbered lines that end in LF, CRLF or CR. */
export class LineSplitter {
  private number = 0;
  private partial = '';
  private endedInReturn = false;

  constructor(
    private readonly take: (text: string, number: number) => void,
    private readonly preview?: (lines: readonly string[], firstNumber: number) => void,
  ) {}

  push(chunk: string): void {
    if (chunk === '') return;
    const text = this.endedInReturn ? chunk.replace(/^\n/, '') : chunk;
    const lines = text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
    this.endedInReturn = chunk.endsWith('\r');
    lines[0] = this.partial + lines[0];
    const tooLong = lines.findIndex((line) => line.length > LIMITS.lineCharacters);
    if (tooLong >= 0)
      throw new SecseqError(
        `line ${this.number + tooLong + 1} is over the limit of 1 MiB for a line of text`,
      );
    this.partial = lines.pop() ?? '';
    this.preview?.(lines, this.number + 1);
    for (const line of lines) this.take(line, ++this.number);
  }

  flush(): void {
    this.take(this.partial.replace('\x1a', ''), ++this.number); // DOS ends a file with ^Z.
  }
}
