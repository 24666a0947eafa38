import { ALU64 } from '../core/alu.js';
import { SIPHASH_2_4, SipState, plainLoader, readSipKey } from '../core/siphash.js';

/**
 * The rolled-up siphash24() of the 2014 ext4 proposal, with its fault (erratum E2): unless the
 * length is 7 mod 8, its loop stops one word early.
 */
export function rolledSipHash(key: Uint8Array, message: Uint8Array): bigint {
  const state = new SipState(SIPHASH_2_4, readSipKey(SIPHASH_2_4, key, 'little'), ALU64);
  const absorbed = message.length % 8 === 7 ? message.length : message.length - 8;
  if (absorbed >= 0) state.absorbMessage(plainLoader(message), absorbed, message.length);
  return state.finish();
}
