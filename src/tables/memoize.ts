const MAX_ENTRIES = 20_000;
const MAX_KEY_LENGTH = 100;

/** For a slow conversion of cells that repeat, such as flags and protocol names. */
export function memoize<T>(convert: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    if (text.length > MAX_KEY_LENGTH) return convert(text);
    if (results.size === MAX_ENTRIES) results.clear();
    const key = structuredClone(text); // A substring would keep its whole chunk alive.
    const result = convert(key);
    results.set(key, result);
    return result;
  };
}
