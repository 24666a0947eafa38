// Every design by name, and how to boot it.
import { readUint } from '../core/bytes.js';
import { keysOf } from '../core/text.js';
import { BATCHINGS, Batched } from './batched.js';
import { Crng } from './crng.js';
import { FastKeyErasure } from './fast-key-erasure.js';
import { wordBytes, type ByteSource, type Environment, type Generator } from './generator.js';
import { Md5Chain } from './md5-chain.js';
import { CHAININGS, SipHashChain, type Chaining } from './siphash-chain.js';

/** The generators behind get_random_bytes(), which some designs are built on. */
interface Pools {
  crng(): Crng;
  erasure(): FastKeyErasure;
}

interface Design {
  readonly pool: keyof Pools;
  boot(env: Environment, pools: Pools): Generator;
  /** Whether ARCH_RANDOM's instruction answers in its place. */
  readonly defersToHardware: boolean;
  /** Its words owe nothing to ChaCha, though its bytes do. */
  readonly isHashChain?: true;
  /** Described in the thread but never posted as code, so some details are our own choices. */
  readonly isProse?: true;
}

const overCrng = (boot: Design['boot']): Design => ({ pool: 'crng', boot, defersToHardware: true });
const hashChain = (boot: Design['boot']): Design => ({ ...overCrng(boot), isHashChain: true });
const sipHashChain = (chaining: Chaining): Design =>
  hashChain((env) => new SipHashChain(env, chaining));

const DESIGNS = {
  md5: hashChain((env) => new Md5Chain(env)),
  'siphash-chain': sipHashChain(CHAININGS.replace),
  'siphash-rotate': sipHashChain(CHAININGS.add),
  'siphash-entropy': { ...sipHashChain(CHAININGS.addNoise), isProse: true },
  'siphash-128': { ...sipHashChain(CHAININGS.secondHalf), isProse: true },
  crng: { pool: 'crng', boot: (_env, pools) => pools.crng(), defersToHardware: false },
  'batched-draft': overCrng((env, pools) => new Batched(env, BATCHINGS.draft, pools.crng())),
  batched: overCrng((env, pools) => new Batched(env, BATCHINGS.merged, pools.crng())),
  'fast-key-erasure': {
    pool: 'erasure',
    boot: (_env, pools) => pools.erasure(),
    defersToHardware: false,
  },
} satisfies Record<string, Design>;

export type RngName = keyof typeof DESIGNS;
export const RNG_NAMES: readonly RngName[] = keysOf(DESIGNS);

export const PROSE_NOTICE = "was only described in prose; the details are this project's choices";

export function isProse(name: RngName): boolean {
  return 'isProse' in DESIGNS[name];
}

export function isHashChain(name: RngName): boolean {
  return 'isHashChain' in DESIGNS[name];
}

/** A stand-in for RDRAND. It has no state in memory, so a thief gets nothing. */
function hardware(env: Environment): Generator {
  let calls = 0;
  return {
    word(op) {
      const size = wordBytes(op, env.machine);
      return {
        value: readUint(env.draw(`arch_random/${calls++}`, size), 0, size, 'little'),
        event: null,
      };
    },
    steal: (_cpu, attacker) => hardware(attacker),
    rewind: () => void (calls = 0),
    residue: () => [],
  };
}

/** The design that serves get_random_bytes() beside this one. */
export function byteDesign(name: RngName): RngName {
  return DESIGNS[name].pool === 'crng' ? 'crng' : 'fast-key-erasure';
}

/** One machine's generators. */
export interface Rng {
  readonly words: Generator;
  pool(): ByteSource;
}

export function bootRng(
  name: RngName,
  env: Environment,
  given: { crng?: Crng; erasure?: FastKeyErasure } = {},
): Rng {
  const design: Design = DESIGNS[name];
  let { crng, erasure } = given;
  const pools: Pools = {
    crng: () => (crng ??= new Crng(env)),
    erasure: () => (erasure ??= new FastKeyErasure(env)),
  };
  const usesHardware = design.defersToHardware && env.machine.config.ARCH_RANDOM;
  return {
    words: usesHardware ? hardware(env) : design.boot(env, pools),
    pool: () => pools[design.pool](),
  };
}
