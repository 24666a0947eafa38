// The secrets that a kernel has, given or derived from a seed.
import { fromHex, requireLength } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { SeededStream } from '../core/seeded.js';
import { oneOf } from '../core/text.js';
import { KEY_BYTES } from '../net/tuple-hashes.js';
import type { Profile } from './profile.js';

export const SECRET_NAMES = [
  'net_secret',
  'ts_secret',
  'syncookie_secret',
  'syncookie6_secret',
] as const;
export type SecretName = (typeof SECRET_NAMES)[number];

export type Secrets = ReadonlyMap<SecretName, Uint8Array>;

/** The secrets that a profile has, and the bytes in each. */
export function secretSizes(profile: Profile): Map<SecretName, number> {
  const { connectionHash, timestampOffset, cookieHash, cookieSecret } = profile;
  const sizes = new Map<SecretName, number>([['net_secret', KEY_BYTES[connectionHash.algorithm]]]);
  if (timestampOffset.source === 'ts_secret')
    sizes.set('ts_secret', KEY_BYTES[timestampOffset.hash.algorithm]);
  const twoKeys = 2 * KEY_BYTES[cookieHash.algorithm];
  return sizes.set('syncookie_secret', twoKeys).set(cookieSecret, twoKeys);
}

type GivenSecrets = Partial<Record<SecretName, string | Uint8Array>>;

/** Passes over a secret that the profile does not have. */
export function readSecrets(profile: Profile, given: GivenSecrets): Secrets {
  const secrets = new Map<SecretName, Uint8Array>();
  const sizes = secretSizes(profile);
  for (const [key, value] of Object.entries(given)) {
    const name = oneOf('secret', key, SECRET_NAMES);
    const size = sizes.get(name);
    if (size === undefined || value === undefined) continue;
    const bytes = typeof value === 'string' ? fromHex(name, value) : Uint8Array.from(value);
    secrets.set(name, requireLength(`${name} on kernel ${profile.name}`, bytes, size));
  }
  return secrets;
}

/** The same for a profile that they were not meant for: one of the wrong size is left out too. */
export function fittingSecrets(profile: Profile, given: GivenSecrets): Secrets {
  return new Map(
    Object.entries(given).flatMap(([name, value]) => {
      try {
        return [...readSecrets(profile, { [name]: value })];
      } catch (error) {
        if (error instanceof SecseqError) return [];
        throw error;
      }
    }),
  );
}

export function deriveSecrets(profile: Profile, seed: string): Secrets {
  return new Map(
    [...secretSizes(profile)].map(([name, size]) => [
      name,
      new SeededStream(seed, name).bytes(size),
    ]),
  );
}
