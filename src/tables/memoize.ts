const MAX_ENTRIES = 20_000;
const MAX_KEY_LENGTH = 100;

/** For a slow conversion of cells that repeat, such as flags and protocol names. */
export function memoize<T>(convert: (text: string) => T): (text: string) => T {
  const entries = new Map<string, { text: string; result: T }>();
  let last: { text: string; result: T } | undefined;
  return (text) => {
    if (text !== last?.text) last = entries.get(text);
    if (last) return last.result;
    if (text.length > MAX_KEY_LENGTH) return convert(text);
    if (entries.size === MAX_ENTRIES) entries.clear();
    const own = structuredClone(text); // A substring would keep its whole chunk alive.
    entries.set(own, (last = { text: own, result: convert(own) }));
    return last.result;
  };
}
