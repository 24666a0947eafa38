// The options that replay, connections, verify and audit accept from a program.
import * as v from 'valibot';
import { PREDICTIONS } from '../analysis/replay/fields.js';
import { parseClockOffset } from '../analysis/verify/options.js';
import {
  Flag,
  OnWarning,
  Text,
  choice,
  omissible,
  optionalFields,
} from '../core/argument-kinds.js';
import { unparsed } from '../core/arguments.js';
import { keysOf } from '../core/text.js';
import { DurationText, Prefixes, TimeNs, durationFor } from '../inet/arguments.js';

const INPUT = { columns: omissible(Text), onWarning: OnWarning };
const addr = omissible(Prefixes);

export const Replaying = optionalFields({
  ...INPUT,
  predict: omissible(v.array(choice('prediction', keysOf(PREDICTIONS)), 'a list of fields')),
  time: v.optional(TimeNs),
});

export const Tracking = optionalFields({ ...INPUT, summary: omissible(Flag) });

export const Verifying = optionalFields({
  ...INPUT,
  addr,
  tolerance: v.optional(DurationText),
  clockOffset: v.optional(unparsed(durationFor(String), parseClockOffset)),
  acks: omissible(Flag),
  expect: omissible(choice('kind of SYN-ACK', ['cookie', 'isn'])),
  exact: omissible(Flag),
});

export const Auditing = optionalFields({ ...INPUT, addr });
