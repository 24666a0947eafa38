import { tools } from './tools.js';

export default function announceSkips() {
  const absent = Object.keys(tools)
    .filter((name) => !tools[name])
    .join(', ');
  if (absent && process.env.SECSEQ_NO_SKIPS)
    throw new Error(`No test may be skipped, but these are missing: ${absent}`);
  if (absent) console.warn(`Skipping the tests that need: ${absent}`);
}
