// Cuts a line of CSV, or of one of its relatives, into cells.
import Papa from 'papaparse';

export type Separator = string | RegExp;

/** `isOpen` means that a quoted cell runs on into the next line. */
interface Split {
  readonly cells: string[];
  readonly isOpen: boolean;
}

/** Also takes off what Papa leaves: quotes after a space, and Excel's ="..." and leading '. */
function unquoted(cell: string): string {
  const text = cell.trim();
  const mayBeQuoted = text !== '' && (text[0] === '"' || text[0] === "'" || text[0] === '=');
  return mayBeQuoted ? text.replace(/^=?(["'])(.*)\1$|^'/, '$2') : text;
}

export function parseCsvLine(text: string, delimiter: string): Split {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const line = text.replace(/^\ufeff/, '').replace(/" +$/, '"');
  const { data, errors } = parser.parse(line, 0, false) as Papa.ParseResult<string[]>;
  const isOpen = errors.some(({ code }) => code === 'MissingQuotes');
  return { cells: data.flat().map(unquoted), isOpen };
}

/** Cells that are bare, or just wrapped in quotes, need no parser. */
export function split(text: string, separator: Separator): Split {
  if (typeof separator !== 'string')
    return { cells: text.trim().split(separator).map(unquoted), isOpen: false };
  if (text[0] === '\ufeff') return parseCsvLine(text, separator);
  const cells: string[] = [];
  for (let start = 0, end; start <= text.length; start = end + 1) {
    if (start < text.length && text[start] === '"') {
      end = text.indexOf('"', start + 1) + 1;
      if (end === 0 || (end < text.length && text[end] !== separator))
        return parseCsvLine(text, separator);
      cells.push(unquoted(text.slice(start + 1, end - 1)));
    } else {
      end = text.indexOf(separator, start);
      if (end < 0) end = text.length;
      cells.push(unquoted(text.slice(start, end)));
    }
  }
  return { cells, isOpen: false };
}
