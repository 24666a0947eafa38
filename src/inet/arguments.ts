// Addresses and times as the library's arguments.
import * as v from 'valibot';
import {
  Text,
  Uint16,
  either,
  fields,
  isText,
  textFor,
  wholeNumber,
} from '../core/argument-kinds.js';
import { readBy, unparsed, type Schema } from '../core/arguments.js';
import type { Address, Tuple } from './address.js';
import { makeTuple, needsPort, parseAddress, parseEndpoint, parsePrefixes } from './parse.js';
import { TCP_MAX_WSCALE } from './sequence.js';
import { parseDuration, parseTime } from './time.js';

export const IpAddress = textFor('an IP address as text', parseAddress);

const ENDPOINT = "text, such as '192.0.2.1:443'";

export const EndpointWithAnyPort = textFor(ENDPOINT, parseEndpoint);

export const EndpointWithPort = textFor(ENDPOINT, (text): [Address, number] => {
  const { address, port } = parseEndpoint(text);
  if (port === null) throw needsPort(text);
  return [address, port];
});

export const TextOrList: Schema<string[]> = either(
  (value) => typeof value === 'string',
  readBy(Text, (text) => [text]),
  v.array(Text, 'a list of addresses or prefixes'),
);

export const Prefixes = unparsed(TextOrList, parsePrefixes);

/** Null is for no window scaling. */
export const WindowShift = v.nullish(wholeNumber(0, TCP_MAX_WSCALE));

export const FourTuple: Schema<Tuple> = readBy(
  fields({ src: IpAddress, sport: Uint16, dst: IpAddress, dport: Uint16 }),
  ({ src, sport, dst, dport }) => makeTuple(src, sport, dst, dport),
);

/** A connection whose source port is yet to be chosen. */
export const ThreeTuple: Schema<Tuple> = readBy(
  fields({ src: IpAddress, dst: IpAddress, dport: Uint16 }),
  ({ src, dst, dport }) => makeTuple(src, 0, dst, dport),
);

export const TimeNs: Schema<bigint> = readBy(
  v.custom(
    (value) => typeof value === 'bigint' || isText(value),
    'a bigint of nanoseconds since 1970, or ISO 8601 text',
  ),
  (time) => parseTime(typeof time === 'bigint' ? time : String(time)),
);

/** Of all numbers, only 0 needs no unit. */
export function durationFor<Output>(parse: (text: string) => Output): Schema<Output> {
  const accepts = (value: unknown): boolean => isText(value) || value === 0 || value === 0n;
  return textFor("text with a unit, such as '20ms'", parse, accepts);
}

const parseNs = (text: string): number => parseDuration('the value', text);

export const DurationNs = durationFor(parseNs);
export const DurationText = unparsed(durationFor(String), parseNs);
