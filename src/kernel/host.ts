// The public face of one booted kernel: text addresses in, checked arguments, plain results out.
import * as v from 'valibot';
import type { ArchName } from '../arch/machine.js';
import { checked, unlessIndex, type Schema } from '../core/arguments.js';
import type { Connection } from '../inet/address.js';
import { FourTuple, ThreeTuple } from '../inet/arguments.js';
import { instantOf } from '../inet/instant.js';
import { bootRng, type Rng } from '../random/designs.js';
import type { Call } from '../random/generator.js';
import { checkCookie, makeCookie, type Cookie, type CookieVerdict } from './cookie-calls.js';
import { BEHAVIOURS } from './histories/index.js';
import {
  Busyness,
  ByteCount,
  Caller,
  EchoedAck,
  Moment,
  OfferedSyn,
  PortSearch,
  checkedHostConfig,
} from './host-arguments.js';
import type { HostOptions } from './host-config.js';
import { Kernel } from './kernel.js';
import { describeBehaviour, type BehaviourRow } from './profile.js';
import { DEFAULT_PID, TimedCall, randomEnvironment } from './random-calls.js';

export interface When {
  /** Nanoseconds since 1970, or ISO 8601. Default: the instant of the host's clock. */
  time?: bigint | string;
}

interface CookieRequest extends When {
  clientIsn: number;
  /** The minute counter, in place of `time`. */
  counter?: number;
  /** What the SYN offers. The defaults are MSS 1460, shift 7, SACK and timestamps, and no ECN. */
  mss?: number;
  wscale?: number | null;
  sack?: boolean;
  timestamps?: boolean;
  ecn?: boolean;
}

interface CookieEcho extends When {
  cookie: number;
  clientIsn: number;
  counter?: number;
  /** The timestamp that the ACK echoes, if it has one. */
  tsecr?: number;
}

interface RandomCall extends When {
  cpu?: number;
  pid?: number;
}

export class Host {
  /** @internal */
  readonly model: Kernel;
  private rng: Rng | undefined;

  constructor(options: HostOptions) {
    this.model = new Kernel(checkedHostConfig(options));
  }

  get kernel(): string {
    return this.model.profile.name;
  }

  get arch(): ArchName {
    return this.model.config.machine.name;
  }

  /** The rule that this host follows for each behaviour, and how we know. */
  get behaviours(): BehaviourRow[] {
    return BEHAVIOURS.map((behaviour) => describeBehaviour(this.model.profile, behaviour));
  }

  /** `src` is this host, for a SYN and for a SYN-ACK alike. */
  tcpSequence(connection: Connection, when: When = {}): { isn: number; tsOffset: number } {
    const tuple = checked('connection', FourTuple, connection);
    return {
      isn: this.model.isn('tcp', tuple, this.timeOf(unlessIndex(when, arguments.length))),
      tsOffset: this.model.tsOffset(tuple),
    };
  }

  dccpSequence(connection: Connection, when: When = {}): { isn: number } {
    const tuple = checked('connection', FourTuple, connection);
    return { isn: this.model.isn('dccp', tuple, this.timeOf(unlessIndex(when, arguments.length))) };
  }

  portOffset(connection: Omit<Connection, 'sport'>, when: When = {}): bigint {
    const tuple = checked('connection', ThreeTuple, connection);
    return this.model.portOffset(tuple, this.timeOf(unlessIndex(when, arguments.length)));
  }

  /** The source port that connect() takes, or null if all are busy. Each call moves the search on. */
  takePort(
    connection: Omit<Connection, 'sport'>,
    options: When & { isBusy?: (port: number) => boolean } = {},
  ): number | null {
    const tuple = checked('connection', ThreeTuple, connection);
    const given = unlessIndex(options, arguments.length);
    const { time, isBusy } = checked('options', PortSearch, given);
    return this.model.takePort(
      tuple,
      time ?? this.model.defaultTimeNs,
      isBusy && ((port): boolean => checked('options.isBusy()', Busyness, isBusy(port))),
    );
  }

  /** `src` is the client, as in the SYN. */
  makeCookie(connection: Connection, request: CookieRequest): Cookie {
    const tuple = checked('connection', FourTuple, connection);
    return makeCookie(this.model, tuple, checked('request', OfferedSyn, request));
  }

  /** `src` is the client, as in the final ACK. */
  checkCookie(connection: Connection, echo: CookieEcho): CookieVerdict {
    const tuple = checked('connection', FourTuple, connection);
    return checkCookie(this.model, tuple, checked('echo', EchoedAck, echo));
  }

  getRandomInt(call: RandomCall = {}): number {
    return Number(this.generators.words.word('int', this.callOf(call)).value);
  }

  getRandomLong(call: RandomCall = {}): bigint {
    return this.generators.words.word('long', this.callOf(call)).value;
  }

  getRandomBytes(length: number, call: RandomCall = {}): Uint8Array {
    const count = checked('length', ByteCount, length);
    const caller = this.callOf(unlessIndex(call, arguments.length));
    return this.generators.pool().get_random_bytes(count, caller).value;
  }

  private get generators(): Rng {
    return (this.rng ??= bootRng(this.model.profile.rng, randomEnvironment(this.model)));
  }

  private callOf(call: unknown): Call {
    const { time, cpu = 0, pid = DEFAULT_PID } = checked('call', Caller, call);
    return new TimedCall(this.model, instantOf(time ?? this.model.defaultTimeNs), cpu, pid);
  }

  private timeOf(options: unknown): bigint {
    return checked('options', Moment, options).time ?? this.model.defaultTimeNs;
  }
}

/** @internal */
export const AHost: Schema<Host> = v.instance(Host, 'a Host, as `new Host(options)` makes');

/** @internal */
export function modelOf(host: Host): Kernel {
  return checked('host', AHost, host).model;
}
