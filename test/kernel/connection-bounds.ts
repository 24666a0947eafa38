// More cases for bounds.test.ts: the behaviours that show only in a connection's life.
import { createCipheriv } from 'node:crypto';
import { range } from '../../src/core/integers.js';
import { Host, Simulation } from '../../src/index.js';
import { rowsOf } from '../support/cli.js';
import { CLIENT, SERVER, SERVICE } from '../support/machines.js';
import { outcome, scriptedServer, statesOf, twoMachines } from '../support/machines.js';
import { le32, sip } from '../support/oracles.js';
import { SOCKET, ownScript, runOn, server } from '../support/scripts.js';

const KEY = le32(0x00112233, 0x44556677, 0x8899aabb, 0xccddeeff);
const [client4, server4] = [Buffer.from([192, 0, 2, 1]), Buffer.from([198, 51, 100, 7])];
const both4 = Buffer.concat([client4, server4]);
const both6 = Buffer.from(`20010db8${'0'.repeat(23)}120010db8${'0'.repeat(23)}7`, 'hex');

/** The first half of OpenSSL's CBC-MAC. */
function aesCookie(message) {
  const blocks = Buffer.concat([message], Math.max(16, message.length));
  const cipher = createCipheriv('aes-128-cbc', KEY, Buffer.alloc(16)).setAutoPadding(false);
  return cipher.update(blocks).subarray(-16, -8).toString('hex');
}
const sipCookie = (message) =>
  Buffer.from(BigUint64Array.of(sip(KEY, message)).buffer).toString('hex');

const passes = (kernel, name) => runOn(kernel, ownScript(name)).result === 'passed';

export const CONNECTION_CASES = {
  'fastopen-socket-key': {
    probe: (kernel) =>
      runOn(
        kernel,
        `${SOCKET}+0 setsockopt(3, SOL_TCP, TCP_FASTOPEN_KEY, "k", 16) = -1 ENOPROTOOPT`,
      ).result,
    results: { absent: 'passed', present: 'failed' },
    bounds: `
      4.14.3 4.15 absent present`,
  },
  'tso-bursts': {
    // At a round trip of 4 ms, pacing gives 4,882 bytes a burst, and nearness another 512.
    probe(kernel) {
      const nearness = `${server({ rtt: 0.004 })}+0 write(4, ..., 10000) = 10000
        +0 > P. 1:5001(5000) ack 1`;
      const isLonger = runOn(kernel, nearness).result === 'passed';
      return [passes(kernel, 'bursts-far'), isLonger, passes(kernel, 'bursts-cut')];
    },
    results: {
      unmarked: [false, false, false],
      'by-rate': [true, false, true],
      'by-rtt': [true, true, true],
      filled: [true, true, false],
    },
    bounds: `
      5.3.18 5.4 unmarked by-rate
      5.17.15 5.18 by-rate by-rtt
      6.9.12 6.10 by-rtt filled`,
  },
  'fin-at-full-window': {
    probe: (kernel) => passes(kernel, 'fin-held'),
    results: { sent: false, held: true },
    bounds: `
      6.9.12 6.10 sent held`,
  },
  'zero-window': {
    probe: (kernel) => passes(kernel, 'zero-window'),
    results: { ignored: false, taken: true },
    bounds: `
      6.5.13 6.6 ignored taken`,
  },
  'tcp-info': {
    probe: (kernel) => [
      runOn(kernel, `${server()}+0 %{ assert tcpi_delivered == 1 }%`).result,
      passes(kernel, 'fast-open-server'),
    ],
    results: {
      basic: ['unsupported', false],
      delivered: ['passed', false],
      'tfo-child': ['passed', true],
    },
    bounds: `
      4.17.19 4.18 basic delivered
      6.15.11 6.16 delivered tfo-child`,
  },
  'bind-search': {
    probe(kernel) {
      const { client } = twoMachines({ kernel });
      const parities = range(40).map(() => {
        const socket = client.socket();
        socket.bind(CLIENT);
        return socket.port % 2;
      });
      return new Set(parities);
    },
    results: { 'in-turn': new Set([0, 1]), 'odd-first': new Set([1]) },
    bounds: `
      4.5.7 4.6 in-turn odd-first`,
  },
  'accept-queue-full': {
    // The SYN-ACKs for a SYN, once two connections fill a backlog of 1.
    probe(kernel) {
      const { send } = scriptedServer({ kernel }, { backlog: 1 });
      for (const sport of [1, 2])
        send('ACK', 1, { sport, ack: (send('SYN', 0, { sport })[0].seq + 1) >>> 0 });
      return send('SYN', 0, { sport: 3 }).length;
    },
    results: { 'drop-if-busy': 1, drop: 0 },
    bounds: `
      4.8.17 4.10.0 drop-if-busy drop
      4.9.165 4.9.166 drop-if-busy drop
      4.4.177 4.4.178 drop-if-busy drop
      3.16.80 3.16.81 drop-if-busy drop`,
  },
  'cookie-drops': {
    probe(kernel) {
      const { send, machine } = scriptedServer({ kernel, sysctl: { tcp_syncookies: 2 } });
      send('SYN', 0);
      return machine.counters.TcpExtListenDrops;
    },
    results: { counted: 1, uncounted: 0 },
    bounds: `
      4.6.7 4.7 counted uncounted`,
  },
  'simultaneous-open': {
    probe(kernel) {
      const { sim, client, server } = twoMachines({ kernel });
      const [one, other] = [client.socket(), server.socket()];
      one.bind(`${CLIENT}:1000`);
      other.bind(`${SERVER}:2000`);
      one.connect(`${SERVER}:2000`);
      other.connect(`${CLIENT}:1000`);
      sim.run('1s');
      return [one.state, client.counters.TcpExtTCPSYNChallenge];
    },
    results: { challenge: ['ESTABLISHED', 1], accept: ['ESTABLISHED', 0] },
    bounds: `
      6.9.12 6.11 challenge accept
      6.10.9 6.10.10 challenge accept
      6.6.50 6.6.51 challenge accept
      6.1.109 6.1.110 challenge accept`,
  },
  'timer-wheel': {
    // Whether the SYN-ACK's fifth repeat comes within a tick of 1 + 2 + 4 + 8 + 16 seconds.
    probe(kernel) {
      const { send, wait } = scriptedServer({ kernel });
      send('SYN', 0);
      return Math.abs(wait('40s')[4].elapsedNs - 31e9) <= 4e6;
    },
    results: { punctual: true, rounded: false },
    bounds: `
      4.7.10 4.8 punctual rounded`,
  },
  'time-wait-isn': {
    probe: (kernel) =>
      [{}, { src: '2001:db8::1', dst: '2001:db8::7' }].map((ends) => {
        const { enterTimeWait, send } = scriptedServer({ kernel }, ends);
        const next = enterTimeWait();
        return send('SYN', 1003)[0].seq === (next + 65537) >>> 0;
      }),
    results: { continued: [true, true], 'ipv4-only': [true, false], hashed: [false, false] },
    bounds: `
      3.17.8 3.19 continued ipv4-only
      3.18.3 3.18.4 continued ipv4-only
      4.13.16 4.15 ipv4-only hashed
      4.14.6 4.14.7 ipv4-only hashed
      6.9.12 6.10 hashed continued`,
  },
  'time-wait-reuse': {
    // The default, and whether a port that entered TIME-WAIT at 0.6 s is free at 1.2 s.
    probe(kernel) {
      const clock = { realtimeNs: 10n ** 18n, jiffies: 2n ** 32n, monotonicNs: 10n ** 12n };
      const sysctl = { tcp_tw_reuse: 1, ip_local_port_range: '40000 40000' };
      const sim = new Simulation({ time: clock.realtimeNs });
      const listener = sim.machine(new Host({ seed: 's', clock }), SERVER).socket();
      listener.bind(SERVICE);
      listener.listen();
      const client = sim.machine(new Host({ kernel, seed: 'c', clock, sysctl }), CLIENT);
      const first = client.socket();
      first.connect(SERVICE);
      sim.run('600ms');
      first.close();
      listener.accept().close();
      sim.run('600ms');
      const byDefault = new Host({ kernel, seed: 'c' }).model.config.sysctl.tcp_tw_reuse;
      return [byDefault, outcome(() => client.socket().connect(SERVICE))];
    },
    results: { off: [0, undefined], loopback: [2, undefined], delay: [2, 'EADDRNOTAVAIL'] },
    bounds: `
      4.17.19 4.18 off loopback
      6.13.12 6.14 loopback delay`,
  },
  'time-wait-counters': {
    probe(kernel) {
      const { enterTimeWait, send, machine } = scriptedServer({ kernel });
      enterTimeWait({ tsval: 500 });
      send('SYN', 1003, { tsval: 400 });
      const { TcpExtTW, TcpExtPAWSEstab, TcpExtPAWSTimewait } = machine.counters;
      return [TcpExtTW, TcpExtPAWSEstab, TcpExtPAWSTimewait];
    },
    results: { 'at-end': [0, 1, 0], 'at-start': [1, 1, 0], 'own-paws': [1, 0, 1] },
    bounds: `
      5.17.15 5.18 at-end at-start
      6.15.11 6.16 at-start own-paws`,
  },
  'invalid-ratelimit': {
    probe(kernel) {
      const { establish, send } = scriptedServer({ kernel });
      establish();
      return range(3).flatMap(() => send('RST', 1005)).length;
    },
    results: { absent: 3, sysctl: 1 },
    bounds: `
      3.19.8 4.0 absent sysctl
      3.10.0-229.el7 3.10.0-327.el7 absent sysctl`,
  },
  'challenge-limit': {
    // The ACKs for 1,600 inexact RSTs at one instant.
    probe(kernel) {
      const behaviour = { 'invalid-ratelimit': 'absent' };
      const { establish, sim, wait } = scriptedServer({ kernel, behaviour });
      establish();
      const reset = { src: CLIENT, sport: 40000, dst: SERVER, dport: 443, flags: 'RST', seq: 1005 };
      range(1600).forEach(() => sim.inject(reset));
      const { length } = wait('1ms');
      return length >= 500 && length < 1500 ? 'from 500 to 1,499' : length;
    },
    results: { 100: 100, 1000: 'from 500 to 1,499', unlimited: 1600 },
    bounds: `
      4.6.0 4.7 100 1000
      4.4.17 4.4.18 100 1000
      3.10.102 3.10.103 100 1000
      5.19.0 6.0 1000 unlimited`,
  },
  'old-ack': {
    probe(kernel) {
      const { establish, send } = scriptedServer({ kernel });
      const { next, socket } = establish();
      send('ACK', 1001, { ack: (next - 100) >>> 0, payload: 'x' });
      return outcome(() => socket.recv().length);
    },
    results: { window: 1, sent: 'EAGAIN' },
    bounds: `
      6.5.13 6.7 window sent
      6.6.6 6.6.7 window sent
      6.1.67 6.1.68 window sent
      5.15.142 5.15.143 window sent
      5.10.203 5.10.204 window sent
      5.4.263 5.4.264 window sent
      4.19.301 4.19.302 window sent
      4.14.332 4.14.333 window sent`,
  },
  'unsent-ack': {
    probe(kernel) {
      const { establish, send } = scriptedServer({ kernel });
      return send('ACK', 1001, { ack: (establish().next + 100) >>> 0, payload: 'x' }).length;
    },
    results: { silent: 0, challenge: 1 },
    bounds: `
      6.19.14 7.1 silent challenge
      7.0.9 7.0.10 silent challenge
      6.18.32 6.18.33 silent challenge`,
  },
  'request-reset': {
    probe(kernel) {
      const { send, machine } = scriptedServer({ kernel });
      send('SYN', 1000);
      return [send('RST', 1005).length, statesOf(machine)];
    },
    results: { 'in-window': [0, ['LISTEN']], exact: [1, ['LISTEN', 'SYN-RECV']] },
    bounds: `
      7.0.14 7.2 in-window exact
      7.1.5 7.1.6 in-window exact
      6.18.41 6.18.42 in-window exact
      6.12.104 6.12.105 in-window exact
      6.6.152 6.6.153 in-window exact
      6.1.190 6.1.191 in-window exact`,
  },
  'request-tsecr': {
    probe(kernel) {
      const { send, listener } = scriptedServer({ kernel });
      const [{ seq, tsval }] = send('SYN', 1000, { tsval: 1 });
      send('ACK', 1001, { ack: (seq + 1) >>> 0, tsval: 2, tsecr: (tsval + 5000) >>> 0 });
      return outcome(() => listener.accept().state);
    },
    results: { unchecked: 'ESTABLISHED', checked: 'EAGAIN' },
    bounds: `
      6.14.11 6.15 unchecked checked`,
  },
  'request-echo': {
    // A listener that waits for data drops the final ACK, and repeats its SYN-ACK a second later.
    probe(kernel) {
      const { send, wait, listener } = scriptedServer({ kernel });
      listener.setsockopt('TCP_DEFER_ACCEPT', 1);
      const [{ seq }] = send('SYN', 1000, { tsval: 100 });
      send('ACK', 1001, { ack: (seq + 1) >>> 0, tsval: 200 });
      return wait('2s')[0].tsecr;
    },
    results: { 'dropped-ack': 200, 'first-syn': 100 },
    bounds: `
      6.11.11 6.14 dropped-ack first-syn
      6.12.17 6.12.18 dropped-ack first-syn
      6.6.80 6.6.81 dropped-ack first-syn
      6.1.129 6.1.130 dropped-ack first-syn
      5.15.178 5.15.179 dropped-ack first-syn
      5.10.234 5.10.235 dropped-ack first-syn`,
  },
  'syn-after-stray-ack': {
    probe(kernel) {
      const { machine, send, wait } = scriptedServer({ kernel });
      const socket = machine.socket();
      socket.connect(`${CLIENT}:40000`);
      const replies = [...send('ACK', 5, { dport: socket.port, ack: 5 }), ...wait('20ms')];
      return replies.map(({ kind }) => kind);
    },
    results: { timeout: ['reset'], 'at-once': ['reset', 'syn'] },
    bounds: `
      5.5.19 5.6 timeout at-once`,
  },
  'fastopen-cookie': {
    probe: (kernel) =>
      [`${CLIENT} ${SERVER}`, '2001:db8::1 2001:db8::7'].map((ends) => {
        const key = '00112233-44556677-8899aabb-ccddeeff';
        try {
          return rowsOf(`cookie fastopen ${ends} --key ${key} --kernel ${kernel}`)[0].cookie;
        } catch (error) {
          return /only over IPv4/.test(error.message) ? null : error;
        }
      }),
    results: {
      'aes-client': [aesCookie(client4), null],
      'aes-ipv4': [aesCookie(both4), null],
      aes: [aesCookie(both4), aesCookie(both6)],
      siphash: [sipCookie(both4), sipCookie(both6)],
    },
    bounds: `
      3.11.10 3.12 aes-client aes-ipv4
      3.10.0-229.el7 3.10.0-327.el7 aes-client aes-ipv4
      3.15.10 3.16 aes-ipv4 aes
      5.2.21 5.3 aes siphash`,
  },
  // A scenario cannot see an option's number; test/sim/fast-open.test.ts has tshark read it.
  'fastopen-option': {
    bounds: `
      4.0.9 4.1 experimental assigned
      3.10.0-229.el7 3.10.0-327.el7 experimental assigned`,
  },
  'fastopen-default': {
    probe: (kernel) =>
      outcome(() => twoMachines({ kernel }).client.socket().sendto('x', 'MSG_FASTOPEN', SERVICE)),
    results: { off: 'EOPNOTSUPP', client: 0 },
    bounds: `
      3.12.74 3.13 off client`,
  },
};
