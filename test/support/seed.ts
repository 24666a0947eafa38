import fc from 'fast-check';

/** Tests that take a sample, to stay quick, then try everything or many more. */
export const IS_THOROUGH = Boolean(process.env.SECSEQ_THOROUGH);

/** How many random cases a property gets. */
export const runs = (quick) => ({ numRuns: IS_THOROUGH ? 20 * quick : quick });

fc.configureGlobal({ seed: 20161222, ...runs(100) });

/** Takes one item in `step`. It counts on from call to call, so like lists yield different items. */
export function oneIn(step) {
  let seen = 0;
  return (items) => [...items].filter(() => seen++ % step === 0 || IS_THOROUGH);
}
