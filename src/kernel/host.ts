// The public face of one booted kernel: text addresses in, checked arguments, plain results out.
import type { ArchName } from '../arch/machine.js';
import { unlessMissing } from '../core/errors.js';
import { parseInteger, parseUint32 } from '../core/text.js';
import type { Connection } from '../inet/address.js';
import { instantOf } from '../inet/instant.js';
import { parseConnection } from '../inet/parse.js';
import { TCP_MAX_WSCALE } from '../inet/sequence.js';
import { parseTime } from '../inet/time.js';
import { bootRng, type Rng } from '../random/designs.js';
import type { Call } from '../random/generator.js';
import {
  agreeTo,
  cookieMss,
  cookieTsval,
  cookie_v4_check,
  keptByCookie,
  lostOptions,
  optionNames,
  usualSyn,
} from './cookie-exchange.js';
import { BEHAVIOURS } from './histories/index.js';
import { checkOptionNames, configureHost, type HostOptions } from './host-config.js';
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

export interface Cookie {
  cookie: number;
  counter: number;
  /** The MSS that the server will recover. */
  mss: number;
  /** Null without timestamps, with `counter` alone, or if the host lacks a secret for it. */
  tsval: number | null;
  kept: string[];
  lost: string[];
}

interface CookieEcho extends When {
  cookie: number;
  clientIsn: number;
  counter?: number;
  /** The timestamp that the ACK echoes, if it has one. */
  tsecr?: number;
}

export interface CookieVerdict {
  accepted: boolean;
  mss: number | null;
  /** How far the minute counter has moved since the cookie was made. */
  age: number | null;
  reason: string | null;
  wscale: number | null;
  sack: boolean | null;
  ecn: boolean | null;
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
    this.model = new Kernel(configureHost(checkOptionNames(options)));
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
    const tuple = parseConnection(connection);
    return {
      isn: this.model.isn('tcp', tuple, this.timeOf(when)),
      tsOffset: this.model.tsOffset(tuple),
    };
  }

  dccpSequence(connection: Connection, when: When = {}): { isn: number } {
    return { isn: this.model.isn('dccp', parseConnection(connection), this.timeOf(when)) };
  }

  portOffset(connection: Omit<Connection, 'sport'>, when: When = {}): bigint {
    return this.model.portOffset(parseConnection({ ...connection, sport: 0 }), this.timeOf(when));
  }

  /** The source port that connect() takes, or null if all are busy. Each call moves the search on. */
  takePort(
    connection: Omit<Connection, 'sport'>,
    options: When & { isBusy?: (port: number) => boolean } = {},
  ): number | null {
    return this.model.takePort(
      parseConnection({ ...connection, sport: 0 }),
      this.timeOf(options),
      options.isBusy,
    );
  }

  /** `src` is the client, as in the SYN. */
  makeCookie(connection: Connection, request: CookieRequest): Cookie {
    const { model } = this;
    const syn = usualSyn(request);
    const { wscale } = syn.offer;
    const offer = {
      ...syn.offer,
      wscale: wscale === null ? null : parseInteger('wscale', wscale, 0, TCP_MAX_WSCALE),
    };
    const tuple = parseConnection(connection);
    const counter = this.counterOf(request);
    const mss = parseInteger('mss', syn.mss, 0, 65535);
    const kept = keptByCookie(agreeTo(offer, model.config.sysctl));
    const knowsTime = request.counter === undefined || request.time !== undefined;
    const tsval = (): number => cookieTsval(model, tuple, kept, this.timeOf(request));
    return {
      cookie: model
        .cookies(tuple)
        .cookie_v4_init_sequence(tuple, parseUint32('client ISN', request.clientIsn), counter, mss),
      counter,
      mss: cookieMss(model.profile, tuple, mss),
      tsval: kept.timestamps && knowsTime ? unlessMissing(tsval) : null,
      kept: optionNames(kept),
      lost: lostOptions(offer, kept),
    };
  }

  /** `src` is the client, as in the final ACK. */
  checkCookie(connection: Connection, echo: CookieEcho): CookieVerdict {
    const ack = {
      cookie: parseUint32('cookie', echo.cookie),
      clientIsn: parseUint32('client ISN', echo.clientIsn),
      tsecr: echo.tsecr === undefined ? null : parseUint32('tsecr', echo.tsecr),
    };
    const judged = cookie_v4_check(
      this.model,
      parseConnection(connection),
      ack,
      this.counterOf(echo),
    );
    if (judged.outcome !== 'accepted') {
      return {
        accepted: false,
        mss: null,
        age: judged.age,
        reason: judged.reason,
        wscale: null,
        sack: null,
        ecn: null,
      };
    }
    const { wscale, sack, ecn } = judged.options;
    return { accepted: true, mss: judged.mss, age: judged.age, reason: null, wscale, sack, ecn };
  }

  getRandomInt(call: RandomCall = {}): number {
    return Number(this.generators.words.word('int', this.callOf(call)).value);
  }

  getRandomLong(call: RandomCall = {}): bigint {
    return this.generators.words.word('long', this.callOf(call)).value;
  }

  getRandomBytes(length: number, call: RandomCall = {}): Uint8Array {
    return this.generators
      .pool()
      .get_random_bytes(parseInteger('length', length, 0, 2 ** 24), this.callOf(call)).value;
  }

  private get generators(): Rng {
    return (this.rng ??= bootRng(this.model.profile.rng, randomEnvironment(this.model)));
  }

  private callOf(call: RandomCall): Call {
    const [cpu, pid] = [
      parseUint32('cpu', call.cpu ?? 0),
      parseUint32('pid', call.pid ?? DEFAULT_PID),
    ];
    return new TimedCall(this.model, instantOf(this.timeOf(call)), cpu, pid);
  }

  private timeOf({ time }: When): bigint {
    return time === undefined ? this.model.defaultTimeNs : parseTime(time);
  }

  private counterOf(when: When & { counter?: number }): number {
    if (when.counter !== undefined) return parseUint32('counter', when.counter);
    return this.model.cookieTime.tcp_cookie_time(this.timeOf(when));
  }
}
