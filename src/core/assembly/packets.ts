// The two ends of replay's fast path: capture bytes to rows, and rows to text.
export { EXTRAS, LABELS, TEXT, formatRows } from './csv';
export { MAX_ROWS, NUMBERS, TUPLES } from './rows';
export { TALLY, skim } from './skim';
