// The releases in fixtures/boots. A test holds these lists to that folder.

/** These also overflow a queue, let cookies expire and speak DCCP. */
export const LONG_BOOTS: readonly string[] = ['4.10', 'v7', '4.11', '6.1.170', '6.12.122'];

/** These also probe the size of a queue, and how long a cookie is good for. */
export const PROBED_BOOTS: readonly string[] = [
  '3.10.108',
  '4.4.178',
  '4.9.337',
  '4.19.79',
  '5.4.59',
  '5.15.24',
  '6.1.195',
  '6.6.6',
  '6.12.117',
  '6.12.122',
];

export const ALL_BOOTS: readonly string[] = [
  ...PROBED_BOOTS,
  ...LONG_BOOTS,
  '5.10.262',
  '6.12.95',
  '7.3.8',
];

/** The releases in fixtures/lifecycle, which record whole connections. */
export const LIFECYCLE_BOOTS: readonly string[] = ['5.10.262', '6.1.176', '6.12.122', '7.3.8'];

/** The releases on which the real packetdrill ran the scripts of fixtures/scripts. */
export const SCRIPTED_BOOTS: readonly string[] = ['4.19.79', '5.10.262', '7.2.13'];
