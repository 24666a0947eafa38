// The order in which patterns are tried. The most specific comes first: a counter is also an LCG,
// and varies in few bits.
import { biasedBits, fewBits } from './bits.js';
import { clock, constant, fixedStep, smallSteps } from './counters.js';
import { lcg } from './lcg.js';
import { linearHash } from './linear-hash.js';
import { linearRecurrence } from './linear-recurrence.js';
import { multiplicative } from './multiplicative.js';
import type { Pattern } from './pattern.js';

export const GENERATOR_PATTERNS: readonly Pattern[] = [
  constant,
  fixedStep(0),
  clock,
  linearHash,
  linearRecurrence,
  lcg,
  fixedStep(7),
  multiplicative,
];

export const VAGUE_PATTERNS: readonly Pattern[] = [fewBits, smallSteps, biasedBits];
