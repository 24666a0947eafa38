// A packetdrill script as packetdrill.peggy reads it. Times are in microseconds, as they are there.
import type { TcpOption } from '../../wire/option-list.js';
import type { ECN_MARKS } from '../../wire/segment.js';

export interface Place {
  readonly line: number;
  readonly column: number;
}

export interface Time {
  readonly isAny: boolean;
  readonly isRelative: boolean;
  readonly us: number;
  /** The end of a range, and otherwise `us` again. */
  readonly latestUs: number;
}

/** A Fast Open option. `hex` may also be the name TFO_COOKIE. */
export interface CookieOption {
  readonly kind: 'cookie';
  readonly hex: string;
  readonly isExperimental: boolean;
}

export interface Packet {
  readonly kind: 'inbound' | 'outbound';
  readonly text: string;
  /** Here and below, null leaves it open. `ect01` is either ECT mark. */
  readonly mark: keyof typeof ECN_MARKS | 'ect01' | null;
  readonly ports: { readonly sport: number; readonly dport: number } | null;
  /** Letters, as tcpdump prints them. */
  readonly flags: string;
  readonly seq: number;
  readonly length: number;
  readonly ack: number;
  readonly window: number | null;
  readonly options: readonly (TcpOption | CookieOption)[] | 'any';
}

export type Argument =
  | { readonly kind: 'any' }
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'string'; readonly text: string }
  | { readonly kind: 'symbol' | 'macro'; readonly name: string }
  | { readonly kind: 'field'; readonly name: string; readonly value: Argument }
  | { readonly kind: 'or' | 'array' | 'struct'; readonly items: readonly Argument[] };

export interface Call {
  readonly kind: 'call';
  readonly text: string;
  /** The text before the equals sign. */
  readonly head: string;
  readonly name: string;
  readonly args: readonly Argument[];
  readonly result: Argument;
  readonly errno: string | null;
  /** When a blocking call should return. */
  readonly endUs: number | null;
}

/** What stands in backticks, or in %{ }%, and the line on which it begins. */
export interface Embedded {
  readonly kind: 'command' | 'code';
  readonly text: string;
  readonly source: string;
  readonly line: number;
}

interface Unsupported {
  readonly kind: 'unsupported';
  readonly text: string;
  readonly needs: string;
}

export interface ScriptEvent extends Place {
  /** Null for the commands that open and close a script. */
  readonly time: Time | null;
  readonly action: Packet | Call | Embedded | Unsupported;
}

export interface Setting extends Place {
  readonly name: string;
  readonly value: string | null;
}

export interface Script {
  readonly settings: readonly Setting[];
  readonly events: readonly ScriptEvent[];
}
