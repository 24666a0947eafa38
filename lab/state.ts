// All of the page's state is in the address bar's fragment, so every state has a link.
import { useEffect, useState } from 'preact/hooks';

type Changes = Record<string, string | null>;

/** Null removes a key. */
export function linkTo(changes: Changes): string {
  const params = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) params.delete(key);
    else params.set(key, value);
  }
  return `#${params}`;
}

export function redraw(): void {
  dispatchEvent(new Event('hashchange'));
}

/** Edits replace the history's entry, so that Back goes to the last lesson and not the last key. */
export function update(changes: Changes): void {
  history.replaceState(null, '', linkTo(changes));
  redraw();
}

export function useParams(): URLSearchParams {
  const [, setVersion] = useState(0);
  useEffect(() => addEventListener('hashchange', () => setVersion((version) => version + 1)), []);
  return new URLSearchParams(location.hash.slice(1));
}
