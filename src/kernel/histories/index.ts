// Every behaviour that differs between releases. Nothing outside this folder compares a release.
import { keysOf } from '../../core/text.js';
import * as fastOpen from './fast-open.js';
import * as handshake from './handshake.js';
import * as primitives from './primitives.js';
import * as sequence from './sequence-numbers.js';
import * as sockets from './sockets.js';
import * as ports from './source-ports.js';
import * as strays from './stray-segments.js';
import * as cookies from './syn-cookies.js';
import * as timeWait from './time-wait.js';

/** In the order that people read them. */
export const HISTORIES = {
  connectionHash: sequence.connectionHash,
  timestampOffset: sequence.timestampOffset,
  tsvalClock: sequence.tsvalClock,
  tsvalMicroseconds: sequence.tsvalMicroseconds,
  dccp: sequence.dccp,
  portHash: ports.portHash,
  portSearch: ports.portSearch,
  portRange: ports.portRange,
  socketPortRange: ports.socketPortRange,
  portStepWidth: ports.portStepWidth,
  cookieHash: cookies.cookieHash,
  cookieSecret: cookies.cookieSecret,
  cookieMssTable: cookies.cookieMssTable,
  cookieCounter: cookies.cookieCounter,
  cookieAge: cookies.cookieAge,
  cookieWindow: cookies.cookieWindow,
  cookieEcn: cookies.cookieEcn,
  cookiesAlways: cookies.cookiesAlways,
  cookieTimestamp: cookies.cookieTimestamp,
  queueFull: handshake.queueFull,
  somaxconn: handshake.somaxconn,
  synTimeouts: handshake.synTimeouts,
  initialWindow: handshake.initialWindow,
  windowScale: handshake.windowScale,
  rmemMax: handshake.rmemMax,
  ecnRange: handshake.ecnRange,
  rng: primitives.rng,
  sipHash: primitives.sipHash,
  charAlwaysUnsigned: primitives.charAlwaysUnsigned,
  bindSearch: ports.bindSearch,
  acceptQueueFull: handshake.acceptQueueFull,
  cookieDrops: cookies.cookieDrops,
  simultaneousOpen: handshake.simultaneousOpen,
  timerWheel: handshake.timerWheel,
  timeWaitIsn: timeWait.timeWaitIsn,
  timeWaitReuse: timeWait.timeWaitReuse,
  timeWaitCounters: timeWait.timeWaitCounters,
  invalidRateLimit: strays.invalidRateLimit,
  challengeLimit: strays.challengeLimit,
  oldAck: strays.oldAck,
  unsentAck: strays.unsentAck,
  requestReset: strays.requestReset,
  requestTsecr: strays.requestTsecr,
  requestEcho: strays.requestEcho,
  synAfterStrayAck: strays.synAfterStrayAck,
  fastOpenCookie: fastOpen.fastOpenCookie,
  fastOpenOption: fastOpen.fastOpenOption,
  fastOpenDefault: fastOpen.fastOpenDefault,
  fastOpenSocketKey: fastOpen.fastOpenSocketKey,
  tsoBursts: sockets.tsoBursts,
  finAtFullWindow: sockets.finAtFullWindow,
  zeroWindow: sockets.zeroWindow,
  tcpInfo: sockets.tcpInfo,
};

export type Behaviour = keyof typeof HISTORIES;
export const BEHAVIOURS: readonly Behaviour[] = keysOf(HISTORIES);
