// Every public function and method, with a right value and some wrong ones for each argument.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as secseq from '../../src/index.js';
import * as node from '../../src/node/index.js';
import { fixture } from '../support/files.js';

const { Host, Simulation } = secseq;

export const SECRET = '8f3a5c1e9b7d2046a1c3e5f708192b4d';
export const HOST_FILE = fixture('boots', 'v7-x86_64', 'host.json');
export const CAPTURE = fixture('boots', 'v7-x86_64', 'tcp.pcap');
export const ENDS = { src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443 };
const SERVER = '198.51.100.7:443';

const newHost = () => new Host({ kernel: '6.12.122', seed: 'demo' });
const newMachine = () => new Simulation().machine(newHost(), ENDS.src);

/** One of each thing that a program can hold. */
export const OWNERS = {
  secseq: () => secseq,
  node: () => node,
  Host: newHost,
  Simulation: () => new Simulation(),
  Machine: newMachine,
  Socket: () => newMachine().socket(),
  Listener: () => new Simulation().listen(newHost(), SERVER),
  Connector: () => new Simulation().connect(newHost(), ENDS.src, SERVER),
  ScriptResult: () => secseq.runScript('0 socket(..., SOCK_STREAM, IPPROTO_TCP) = 3', newHost()),
};

/** No argument takes any of these. */
const NEVER_RIGHT = [Symbol('wrong'), NaN, Promise.resolve(), [[Symbol('wrong')]]];

const kind = (right, ...wrong) => ({ right, wrong: [...NEVER_RIGHT, ...wrong], fields: {} });
const needed = (argument) => ({ ...argument, wrong: [...argument.wrong, undefined, null] });
const object = (fields) => ({
  ...kind(
    Object.fromEntries(Object.keys(fields).map((name) => [name, fields[name].right])),
    ...[5, SECRET, true, [], new Date(0), () => ({})],
  ),
  fields,
});

const whole = (right, tooLarge) => kind(right, tooLarge, -(2 ** 40), 1.5, 'many', SECRET, {}, [1]);
const text = (right, ...wrong) => kind(right, {}, () => right, [right], ...wrong);
const word = (right, ...wrong) => text(right, 'nonsense', SECRET, true, ...wrong);
const uint16 = whole(443, 2 ** 16);
const uint32 = whole(1, 2 ** 32);
const flag = kind(true, 'false', 2, {});
const callback = (right) => kind(right, 'log', SECRET, {});
const time = word('2026-12-25T10:00:00Z', 1798195774814, -1n, new Date(0), null);
const duration = word('20ms', 20, '20', '-1s');
const address = (right) => needed(word(right, 3221225985, `${right}:80`));
const endpoint = needed(word(SERVER, 443, ENDS.dst, `${ENDS.dst}:65536`));
const data = kind('hello', 5, {}, [256], new ArrayBuffer(1), new Uint32Array(1));
const host = needed(kind(newHost(), { seed: 'demo' }, HOST_FILE, SECRET, Host));
const prefixes = kind(['192.0.2.0/24'], 5, {}, [5]);
const sysctls = kind({ tcp_syncookies: 2 }, 2, 'tcp_syncookies=2', { tcp_syncookies: {} });

const threeTuple = { src: address(ENDS.src), dst: address(ENDS.dst), dport: needed(uint16) };
const fourTuple = { ...threeTuple, sport: needed(uint16) };
const connection = needed(object(fourTuple));
const when = object({ time });
const call = object({ time, cpu: uint32, pid: uint32 });
const offer = { mss: uint16, wscale: whole(7, 15), sack: flag, timestamps: flag, ecn: flag };
const proto = word('tcp', 6);

const hostText = JSON.stringify({ format: 1, kernel: 'v7', secrets: { net_secret: SECRET } });
const badPaths = [5, '', {}, 'a\0b', hostText, Buffer.from(hostText), new URL('data:,a')];
const path = (right) => needed(kind(right, ...badPaths, [right]));
const paths = needed(kind([pathToFileURL(CAPTURE)], ...badPaths, [5], [CAPTURE, undefined]));
const onWarning = callback(() => undefined);
const input = { columns: kind(undefined, 5, {}), onWarning };
const addr = { ...prefixes, wrong: [...prefixes.wrong, ['nonsense'], [SECRET]] };

/** The arguments of each, in order, by the names that its errors give them. */
export const CALLS = {
  'secseq.Host': {
    options: needed(
      object({
        kernel: text('5.10', 5.1, 4.2, true),
        arch: text('x86_64', 64),
        hz: whole(250, 10_001),
        seed: text('demo', true),
        secrets: kind({ net_secret: SECRET }, SECRET, [SECRET], {
          net_secret: BigInt(`0x${SECRET}`),
        }),
        clock: object({
          realtimeNs: needed(whole(1n, 2n ** 63n)),
          jiffies: needed(kind(1n, 2n ** 64n, 1.5, {})),
          monotonicNs: needed(whole(1n, 2n ** 64n)),
        }),
        state: object({ portHint: uint32, tablePerturb: kind({ 0: 1 }, 5, { 0: -1 }) }),
        sysctl: sysctls,
        config: kind({ ARCH_RANDOM: true }, 'ARCH_RANDOM', { ARCH_RANDOM: 'n' }),
        addresses: prefixes,
        release: text('5.10.0'),
        behaviour: kind({}, 'port-search', { 'port-search': {} }),
      }),
    ),
  },
  'secseq.Simulation': {
    options: object({ time, rtt: duration, loss: word(0.1, 2, -1), seed: text('demo') }),
  },
  'secseq.SecseqError': {}, // It is Error's own constructor.
  'secseq.SocketError': { syscall: needed(text('bind', 5)), code: needed(word('EINVAL', 22)) },
  'secseq.parseHostFile': {
    text: needed(text(hostText, 5, readFileSync(HOST_FILE), JSON.parse(hostText))),
    onWarning,
  },
  'secseq.compromise': {
    host,
    options: object({
      rng: word('md5'),
      op: word('int'),
      cpus: whole(1, 8193),
      count: whole(2, 10_001),
      interval: duration,
      after: whole(1, 3),
      attacker: word('all-inputs'),
    }),
  },
  'secseq.runScript': {
    text: needed(text('0 socket(..., SOCK_STREAM, IPPROTO_TCP) = 3', 5)),
    host,
    options: object({
      defines: kind({ MSS: 1400 }, 'MSS=1400', { MSS: {} }, { '1st': 1 }),
      ipVersion: word('ipv4', 4),
      localIp: word('192.168.0.1'),
      remoteIp: word('192.0.2.1'),
      mtu: whole(1500, 65536),
      toleranceUsecs: whole(4000, 1e13),
      readFile: callback(() => null),
    }),
  },
  'ScriptResult.toPcap': {},

  'Host.tcpSequence': { connection, options: when },
  'Host.dccpSequence': { connection, options: when },
  'Host.portOffset': { connection: needed(object(threeTuple)), options: when },
  'Host.takePort': {
    connection: needed(object(threeTuple)),
    options: object({
      time,
      isBusy: kind(
        () => false,
        new Set(),
        () => Promise.resolve(false),
      ),
    }),
  },
  'Host.makeCookie': {
    connection,
    request: needed(object({ clientIsn: needed(uint32), time, counter: uint32, ...offer })),
  },
  'Host.checkCookie': {
    connection,
    echo: needed(
      object({
        cookie: needed(uint32),
        clientIsn: needed(uint32),
        time,
        counter: uint32,
        tsecr: uint32,
      }),
    ),
  },
  'Host.getRandomInt': { call },
  'Host.getRandomLong': { call },
  'Host.getRandomBytes': { length: needed(kind(8, '8', -1, 1.5, 2 ** 25, {})), call },

  'Simulation.machine': { host, address: address(ENDS.src) },
  'Simulation.listen': { host, endpoint, options: object({ proto, backlog: uint32 }) },
  'Simulation.connect': {
    host,
    from: needed(word(ENDS.src, 40000)),
    to: endpoint,
    options: object({ proto, ...offer }),
  },
  'Simulation.intercept': { rule: needed(callback(() => undefined)) },
  'Simulation.inject': {
    segment: needed(
      object({
        ...fourTuple,
        flags: needed(word('SYN', 2)),
        seq: needed(uint32),
        ack: uint32,
        window: uint16,
        payload: data,
        mss: uint16,
        wscale: whole(15, 256),
        sack: flag,
        tsval: uint32,
        tsecr: uint32,
      }),
    ),
  },
  'Simulation.run': { duration },
  'Simulation.toPcap': {},
  'Connector.write': { data: needed({ ...data, wrong: [...data.wrong, 'x'.repeat(537)] }) },

  'Machine.socket': {},
  'Machine.sockets': {},
  'Machine.sysctl': {
    settings: needed({ ...sysctls, wrong: [...sysctls.wrong, { tcp_nonsense: 1 }] }),
  },
  'Socket.bind': { endpoint: needed(word(ENDS.src, 443)) },
  'Socket.listen': { backlog: whole(16, 2 ** 31) },
  'Socket.accept': {},
  'Socket.connect': { endpoint },
  'Socket.sendto': { data: needed(data), flags: needed(word('MSG_FASTOPEN', 0)), endpoint },
  'Socket.send': { data: needed(data) },
  'Socket.recv': { size: whole(16, 2 ** 31) },
  'Socket.shutdown': { how: word('SHUT_WR', 1) },
  'Socket.close': {},
  'Socket.setsockopt': { name: needed(word('TCP_NODELAY', 1)), value: needed(whole(1, 2 ** 31)) },
  'Socket.getsockopt': { name: needed(word('SO_ERROR', 4)) },

  'node.readHostFile': { path: path(HOST_FILE), onWarning },
  'node.replayFile': {
    path: path(CAPTURE),
    host,
    options: object({ ...input, time, predict: kind(['isn'], 'isn', ['nonsense'], [5]) }),
  },
  'node.connectionsFiles': { paths, options: object({ ...input, summary: flag }) },
  'node.verifyFile': {
    path: path(CAPTURE),
    host,
    options: object({
      ...input,
      addr,
      tolerance: duration,
      clockOffset: word('-1s', 5),
      acks: flag,
      expect: word('isn'),
      exact: flag,
    }),
  },
  'node.auditFiles': { paths, options: object({ ...input, addr }) },
};
