// Every command, with arguments on which it succeeds.
export const CAPTURE = 'fixtures/boots/v7-x86_64/tcp.pcap';
export const HOST = 'fixtures/boots/v7-x86_64/host.json';

export const QUICK_RUNS = {
  demo: '',
  lab: '-o -',
  explain: 'isn --seed s',
  bench: '--each 1ms',
  handshake: '--seed s',
  flood: '--seed s --duration 1s',
  run: 'examples/cookie-handshake.pkt --seed s',
  replay: `${CAPTURE} --seed s`,
  connections: CAPTURE,
  audit: CAPTURE,
  verify: `${CAPTURE} --host ${HOST}`,
  vectors: 'hashes --seed s --count 1',
  selftest: 'fixtures/vectors/dirhash.jsonl',
  isn: '--seed s',
  cookie: 'make --seed s',
  random: '--seed s',
  hash: 'siphash text',
  dirhash: 'name',
  kernel: '6.1',
  host: '--seed s',
};
