// What `Simulation` and its methods accept.
import * as v from 'valibot';
import {
  Flag,
  Uint16,
  Uint32,
  Word,
  callback,
  choice,
  either,
  fields,
  isTextOrNumber,
  omissible,
  optionalFields,
  textFor,
  wholeNumber,
} from '../core/argument-kinds.js';
import { readBy } from '../core/arguments.js';
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { PROTOS } from '../inet/address.js';
import { DurationNs, TimeNs, WindowShift } from '../inet/arguments.js';
import { parseFlags } from '../wire/tcp-flags.js';
import { parseLoss } from './network.js';
import type { SegmentView } from './segment-view.js';
import { DEFAULT_RTT } from './setup.js';
import { dataUpTo } from './socket-arguments.js';

/** What an IPv4 packet has room for, after the longest TCP header. */
const MAX_PAYLOAD_BYTES = 65535 - 20 - 60;

/** `condition && 0.1` gives false for no loss. */
const Loss = either(
  (value) => value === false,
  readBy(v.unknown(), () => 0),
  textFor('a probability from 0 to 1', parseLoss, isTextOrNumber),
);

export const Link = optionalFields({
  time: v.optional(TimeNs),
  rtt: v.optional(DurationNs, DEFAULT_RTT),
  loss: omissible(Loss),
  seed: omissible(Word),
});

const proto = omissible(choice('protocol', PROTOS));

export const Listening = optionalFields({ proto, backlog: omissible(Uint32) });

export const Opening = optionalFields({
  proto,
  mss: v.optional(Uint16),
  wscale: WindowShift,
  sack: omissible(Flag),
  timestamps: omissible(Flag),
  ecn: omissible(Flag),
});

export const Rule = callback<(segment: SegmentView) => unknown>();

const Delay = readBy(fields({ delay: DurationNs }), ({ delay }) => delay);
const DropOrPass = readBy(
  v.custom((fate) => !fate || fate === 'drop', "'drop', { delay } or nothing"),
  (fate) => (fate ? ('drop' as const) : 0),
);

/** What a rule gives: 'drop', or a delay in nanoseconds. */
export const Fate = either((fate) => typeof fate === 'object' && fate !== null, Delay, DropOrPass);

const TcpFlags = textFor("text, such as 'SYN|ACK'", (text) => {
  const flags = parseFlags(text);
  if (flags !== null) return flags;
  throw new SecseqError(`flags ${quote(text)} are not understood; write them as in SYN|ACK`);
});

/** A forged segment may hold any value that fits its field, such as a shift above 14. */
export const Forgery = fields({
  flags: TcpFlags,
  seq: Uint32,
  ack: omissible(Uint32),
  window: omissible(Uint16),
  payload: omissible(dataUpTo(MAX_PAYLOAD_BYTES)),
  mss: omissible(Uint16),
  wscale: omissible(wholeNumber(0, 255)),
  sack: omissible(Flag),
  tsval: omissible(Uint32),
  tsecr: omissible(Uint32),
});
